/** @import { OnCase } from "./address.js" */
/** @import { EntryRow, TaskTab } from "report" */
import { element, figures, readLink } from "../page/dom.js";
import { showNumber, verdictBadge } from "../page/format.js";
import { messageBlock } from "../replay/pane.js";
import { Player } from "../replay/player.js";
import { caseTitle, contest, isLive, isPlayable, matchLink, taskLink } from "./results.js";

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 * @param {string | undefined} fault
 */
function whyNoReplay(task, entry, column, fault) {
  if (task.cases[column].isHidden)
    return "This case is hidden, so only the verdict, score and time are published.";
  if (fault) return `Its replay is not in this page: ${fault}.`;
  const mayBeKept = !isLive && (contest.folder === null || entry.matches[column]?.[4]);
  return mayBeKept
    ? "Its replay is not in this page."
    : "The run kept no transcript of this match.";
}

/** @param {string} path */
function shellWord(path) {
  return /^[\w./+-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

/**
 * What the page knows of a match that it cannot play.
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 * @param {string | undefined} fault
 */
function matchCard(task, entry, column, fault) {
  const match = entry.matches[column];
  const title = element(
    "div",
    { class: "row" },
    element("h2", {}, entry.name),
    match && verdictBadge(match[0]),
  );
  if (!match)
    return element(
      "section",
      { class: "card stack" },
      title,
      "This report has no result for this match.",
    );
  const [, score, time, message, transcript] = match;
  return element(
    "section",
    { class: "card stack summary" },
    title,
    message !== 0 && messageBlock(task.messages[message]),
    figures([
      ["score", showNumber(score)],
      ["CPU", `${showNumber(time)} ms`],
    ]),
    element(
      "p",
      { class: "muted why" },
      whyNoReplay(task, entry, column, fault),
      transcript && " To watch it:",
    ),
    transcript &&
      element(
        "pre",
        { class: "command" },
        `referee replay ${shellWord(`${contest.folder}/${transcript}`)}`,
      ),
  );
}

/**
 * The match's seed and the command that repeats it, which only the host's page holds.
 * @param {EntryRow} entry
 * @param {number} column
 */
function repeatLine(entry, column) {
  const [, , , , transcript, seed] = entry.matches[column] ?? [];
  const path = transcript && shellWord(`${contest.folder}/${transcript}`);
  if (!seed && !path) return [];
  return element(
    "p",
    { class: "muted repeat" },
    seed ? `Seed ${seed}. ` : "",
    path ? `To repeat the match of ${entry.name}: ` : "",
    path ? element("code", {}, `referee replay ${path} --again`) : "",
  );
}

/**
 * A choice among an entry's matches on one case of a tournament. A file holds only the worst.
 * @param {string} link
 * @param {string[]} seatings
 */
function seatingChooser(link, seatings) {
  if (seatings.length === 0) return element("span", { class: "muted" }, "Its worst match on this case");
  const chosen = readLink().get("seating");
  const options = seatings.map((name) => element("option", { selected: name === chosen }, name));
  const select = element("select", { id: "seating" }, element("option", {}, "its worst"), ...options);
  select.addEventListener("change", () => {
    const seating = seatings[select.selectedIndex - 1];
    location.hash = seating ? `${link}&${new URLSearchParams({ seating })}` : link;
  });
  return element("label", {}, "Match ", select);
}

/**
 * The way back, the cases before and after, and the choice of a second entry.
 * @param {TaskTab} task
 * @param {number} column
 * @param {EntryRow[]} entries
 * @param {Player | undefined} player
 * @param {string[]} seatings
 */
function matchBar(task, column, [entry, rival], player, seatings) {
  /** @type {(by: number, label: string) => HTMLElement | undefined} */
  const neighbour = (by, label) => {
    const other = task.cases[column + by];
    return (
      other &&
      element("a", { id: `case${by}`, href: matchLink(task, other, entry, rival) }, label)
    );
  };
  const others = task.entries.filter((other) => other !== entry && other.matches[column]);
  const options = others.map((other) => {
    const [verdict, score] = other.matches[column] ?? ["", 0];
    const facts = [verdict === "accepted" ? showNumber(score) : verdict];
    if (!isPlayable(task, other, column)) facts.push("no replay");
    return element("option", { selected: other === rival }, `${other.name} (${facts.join(", ")})`);
  });
  const select = element("select", { id: "rival" }, element("option", {}, "nobody"), ...options);
  select.addEventListener("change", () => {
    const link = matchLink(task, task.cases[column], entry, others[select.selectedIndex - 1]);
    location.hash = player?.withPlace(link) ?? link;
  });
  return element(
    "nav",
    { class: "row spread match-bar", "aria-label": "Match" },
    element("a", { id: "back", href: taskLink(task) }, `← ${contest.title}`),
    element(
      "span",
      { class: "row" },
      neighbour(-1, "‹ Previous"),
      element("b", {}, `${task.name}, ${caseTitle(task.cases[column].name)}`),
      neighbour(1, "Next ›"),
    ),
    !task.tournament && others.length > 0 && element("label", {}, "Side by side with ", select),
    task.tournament && seatingChooser(matchLink(task, task.cases[column], entry), seatings),
  );
}

/**
 * Shows one or two entries' matches on a case, and plays those that the page holds.
 * @param {HTMLElement} parent
 * @param {OnCase & { entries: EntryRow[] }} match
 */
export function showMatch(parent, { task, column, entries, replayOf, seatings = [] }) {
  const found = entries.map(replayOf);
  const replays = found.filter((replay) => typeof replay === "object");
  const cards = found.flatMap((fault, index) =>
    typeof fault === "object" ? [] : matchCard(task, entries[index], column, fault),
  );
  if (cards.length > 0) parent.append(element("div", { class: "halves" }, ...cards));
  const player = replays.length > 0 ? new Player(parent, replays) : undefined;
  // The grid knows only the worst of an entry's matches on a case.
  if (!readLink().has("seating"))
    parent.append(...entries.flatMap((entry) => repeatLine(entry, column)));
  parent.prepend(matchBar(task, column, entries, player, seatings));
  return player;
}
