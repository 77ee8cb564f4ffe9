/** @import { OpenMatch } from "./address.js" */
/** @import { EntryRow, ListedCase, Meeting, TaskTab } from "report" */
import { element, figures, fill, readLink } from "../page/dom.js";
import { showNumber, verdictBadge } from "../page/format.js";
import { messageBlock } from "../replay/pane.js";
import { Player } from "../replay/player.js";
import { resultIn } from "./pair.js";
import { renew } from "./reader.js";
import { caseTitle, contest, isMeetingPlayable, isPlayable, matchLink, pairLink, taskLink } from "./results.js";

/**
 * The path of a transcript, as a word of the shell.
 * @param {string} transcript Within the run.
 */
function transcriptWord(transcript) {
  const path = `${contest.folder}/${transcript}`;
  return /^[\w./+-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

/**
 * Why the page cannot play a match, and the command that can.
 * @param {ListedCase} on
 * @param {{ hasReplay: boolean, transcript: string | null }} kept
 * @param {string | undefined} fault
 */
function whyNoReplay(on, { hasReplay, transcript }, fault) {
  const words = [
    on.isHidden && "This case is hidden, so only the result is published.",
    fault && `Its replay is not in this page: ${fault}.`,
    hasReplay && "Its replay is not in this page.",
    contest.folder === null && "This match has no replay to show.",
    "The run kept no transcript of this match.",
  ].find(Boolean);
  return [
    element("p", { class: "muted why" }, words, transcript && " To watch it:"),
    transcript && element("pre", { class: "command" }, `referee replay ${transcriptWord(transcript)}`),
  ];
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
  const [, score, time, message, transcript, , hasReplay] = match;
  return element(
    "section",
    { class: "card stack summary" },
    title,
    message !== 0 && messageBlock(task.messages[message]),
    figures([
      ["score", showNumber(score)],
      ["CPU", `${showNumber(time)} ms`],
    ]),
    ...whyNoReplay(task.cases[column], { hasReplay, transcript }, fault),
  );
}

/**
 * The same for one match between rivals.
 * @param {Meeting} meeting
 * @param {string | undefined} fault
 */
function meetingCard(meeting, fault) {
  const seats = meeting.seats.map(([name, rank, verdict]) =>
    element(
      "div",
      { class: "row standing" },
      element("span", { class: "muted" }, rank === null ? "no rank" : `rank ${rank}`),
      element("b", {}, name),
      verdictBadge(verdict),
    ),
  );
  return element(
    "section",
    { class: "card stack summary" },
    element("h2", {}, meeting.name),
    meeting.message && messageBlock(meeting.message),
    ...seats,
    ...whyNoReplay(meeting.case, meeting, fault),
  );
}

/**
 * The match's seed and the command that repeats it, which only the host's page holds.
 * @param {string} name
 * @param {string | null | undefined} transcript
 * @param {string | null | undefined} seed
 */
function repeatLine(name, transcript, seed) {
  if (!seed && !transcript) return [];
  return element(
    "p",
    { class: "muted repeat" },
    seed && `Seed ${seed}. `,
    transcript && `To repeat the match of ${name}: `,
    transcript && element("code", {}, `referee replay ${transcriptWord(transcript)} --again`),
  );
}

/**
 * A choice among an entry's matches on one case of a tournament.
 * @param {OpenMatch} match
 */
function seatingChooser({ task, column, entries: [entry], seatings, meeting }) {
  const link = matchLink(task, task.cases[column], entry);
  const options = seatings.map((each) => {
    const lack = each.case.isHidden || isMeetingPlayable(each) ? "" : ", no replay";
    const words = `${each.name} (${resultIn(each, entry.name)}${lack})`;
    return element("option", { value: each.name, selected: each === meeting }, words);
  });
  const worst = entry.matches[column] || !meeting ? element("option", { value: "" }, "its worst") : null;
  const select = element("select", { id: "seating", "data-place": "seating" }, worst, ...options);
  select.addEventListener("change", () => {
    location.hash = select.value ? `${link}&${new URLSearchParams({ seating: select.value })}` : link;
  });
  return element("label", {}, "Match ", select);
}

/**
 * A choice of a second entry, to play beside the first.
 * @param {OpenMatch} match
 * @param {(link: string) => string} withPlace
 */
function rivalChooser({ task, column, entries: [entry, rival] }, withPlace) {
  const others = task.entries.filter((other) => other !== entry && (other.matches[column] || other === rival));
  const options = others.map((other) => {
    const [verdict, score] = other.matches[column] ?? ["no result", 0];
    const facts = [verdict === "accepted" ? `score ${showNumber(score)}` : verdict];
    if (!isPlayable(task, other, column)) facts.push("no replay");
    return element("option", { selected: other === rival }, `${other.name} (${facts.join(", ")})`);
  });
  const select = element("select", { id: "rival", "data-place": "rival" }, element("option", {}, "nobody"), ...options);
  select.addEventListener("change", () => {
    location.hash = withPlace(matchLink(task, task.cases[column], entry, others[select.selectedIndex - 1]));
  });
  // A choice that has the focus stays, though an update may leave it without rivals for a moment.
  const isWanted = others.length > 0 || document.activeElement?.id === select.id;
  return isWanted && element("label", {}, "Side by side with ", select);
}

/**
 * The way back, the cases before and after, and the choice of another match on the case.
 * @param {OpenMatch} match
 * @param {(link: string) => string} withPlace
 */
function matchBar(match, withPlace) {
  const { task, column, entries: [entry, rival] } = match;
  const against = task.tournament && readLink().get("against");
  /** @type {(id: string, href: string, label: string) => HTMLElement} */
  const link = (id, href, label) => element("a", { id, "data-place": id, href }, label);
  /** @type {(by: number, label: string) => HTMLElement | undefined} */
  const neighbour = (by, label) => {
    const other = against ? undefined : task.cases[column + by];
    return other && link(`case${by}`, matchLink(task, other, entry, rival), label);
  };
  return element(
    "nav",
    { class: "row spread match-bar", "aria-label": "Match" },
    against
      ? link("back", pairLink(task, entry.name, against), `← ${entry.name} against ${against}`)
      : link("back", taskLink(task), `← ${contest.title}`),
    element(
      "span",
      { class: "row" },
      neighbour(-1, "‹ Previous"),
      element("b", {}, `${task.name}, ${caseTitle(task.cases[column].name)}`),
      neighbour(1, "Next ›"),
    ),
    task.tournament ? seatingChooser(match) : rivalChooser(match, withPlace),
  );
}

/** @param {OpenMatch} match */
function stampOf({ entries, stamps }) {
  return JSON.stringify([entries.map(({ name }) => name), stamps]);
}

/** Shows one or two entries' matches on a case, and plays those that the page holds. */
export class MatchView {
  #above = element("div", { class: "stack" });
  #below = element("div", { class: "stack" });
  #stamp;
  #found;
  #player;

  /**
   * @param {HTMLElement} parent
   * @param {OpenMatch} match
   */
  constructor(parent, match) {
    this.#stamp = stampOf(match);
    this.#found = match.entries.map(match.replayOf);
    fill(parent, this.#above);
    this.update(match);
    const replays = this.#found.filter((replay) => typeof replay === "object");
    this.#player = replays.length > 0 ? new Player(parent, replays) : undefined;
    this.#player?.root.setAttribute("data-place", "player");
    parent.append(this.#below);
  }

  /**
   * Whether the replays on show are still those of the match.
   * @param {OpenMatch} match
   */
  plays(match) {
    return stampOf(match) === this.#stamp;
  }

  /**
   * Brings up to date all that is around the player.
   * @param {OpenMatch} match
   */
  update(match) {
    const { task, column, entries, meeting } = match;
    const cards = this.#found.flatMap((fault, index) => {
      if (typeof fault === "object") return [];
      return meeting ? meetingCard(meeting, fault) : matchCard(task, entries[index], column, fault);
    });
    const bar = matchBar(match, (link) => this.#player?.withPlace(link) ?? link);
    renew(this.#above, cards.length > 0 ? [bar, element("div", { class: "halves" }, ...cards)] : [bar]);
    const lines = entries.flatMap(({ name, matches }) =>
      meeting
        ? repeatLine(meeting.name, meeting.transcript, meeting.seed)
        : repeatLine(name, matches[column]?.[4], matches[column]?.[5]),
    );
    renew(this.#below, lines);
    this.#below.hidden = lines.length === 0;
  }

  close() {
    this.#player?.close();
  }
}
