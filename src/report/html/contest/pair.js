// The matches in which two entries of a tournament met.

/** @import { OpenPair } from "./address.js" */
/** @import { Meeting } from "report" */
/** @import { Column } from "./sheet.js" */
import { element, figures } from "../page/dom.js";
import { plural, showNumber, verdictBadge } from "../page/format.js";
import { card } from "./overview.js";
import { caseTitle, contest, isLive, isMeetingPlayable, pairLink, seatOf, taskLink } from "./results.js";
import { Sheet } from "./sheet.js";

/** In the order in which they sort, with the class that colours each. */
const PAIR_RESULTS = { lost: "bad", drew: "", won: "good", "left out": "warning", "no result": "warning" };

/**
 * How a match went for one entry: against one rival, or else against the best of the others.
 * @param {Meeting} meeting
 * @param {string} entry
 * @param {string} [against]
 * @returns {keyof typeof PAIR_RESULTS}
 */
export function resultIn(meeting, entry, against) {
  const rank = seatOf(meeting, entry)?.[1] ?? null;
  if (rank === null) return "no result";
  if (meeting.isLeftOut) return "left out";
  const rivals = meeting.seats.filter(([name]) => (against ? name === against : name !== entry));
  const best = Math.min(...rivals.map(([, own]) => own ?? Infinity));
  return rank < best ? "won" : rank > best ? "lost" : "drew";
}

/** @param {OpenPair} pair */
function pairSheet({ task, entry, against, matches }) {
  const resultOf = (/** @type {Meeting} */ meeting) => resultIn(meeting, entry, against);
  const linkTo = (/** @type {Meeting} */ { case: on, name }) =>
    `${pairLink(task, entry, against)}&${new URLSearchParams({ on: on.id, seating: name })}`;
  /** @type {(name: string) => Column<Meeting> | false} */
  const verdictColumn = (name) => {
    const key = (/** @type {Meeting} */ meeting) => seatOf(meeting, name)?.[2] ?? "accepted";
    const hasFailed = matches.some((meeting) => key(meeting) !== "accepted");
    return hasFailed && { label: `Verdict of ${name}`, cell: (meeting) => verdictBadge(key(meeting)), key };
  };
  /** @type {(Column<Meeting> | false)[]} */
  const columns = [
    {
      label: "Case",
      kind: "name",
      cell: (meeting) => element("span", {}, caseTitle(meeting.case.name)),
      key: (meeting) => meeting.case.number,
      identify: linkTo,
    },
    { label: "Seats", cell: (meeting) => element("a", { href: linkTo(meeting) }, meeting.name), key: ({ name }) => name },
    {
      label: "Result",
      cell: (meeting) => element("span", { class: `badge ${PAIR_RESULTS[resultOf(meeting)]}` }, resultOf(meeting)),
      key: (meeting) => Object.keys(PAIR_RESULTS).indexOf(resultOf(meeting)),
    },
    verdictColumn(entry),
    verdictColumn(against),
    matches.some(({ message }) => message) && {
      label: "How it ended",
      cell: ({ message }) => element("span", { class: "failure", title: message }, message),
    },
    !matches.every(isMeetingPlayable) && {
      label: "Replay",
      cell: (meeting) =>
        isMeetingPlayable(meeting)
          ? element("a", { href: linkTo(meeting), tabindex: -1 }, "watch")
          : element("span", { class: "muted" }, whyUnplayable(meeting)),
      key: (meeting) => Number(!isMeetingPlayable(meeting)),
    },
  ];
  return new Sheet("Matches of the pair", columns, matches);
}

/** @param {Meeting} meeting */
function whyUnplayable({ case: on, hasReplay }) {
  if (on.isHidden) return "hidden case";
  return hasReplay ? "not in this page" : "none";
}

/** @param {OpenPair} pair */
function pairBar({ task, entry, against, rivals }) {
  const options = rivals.map((name) => element("option", { selected: name === against }, name));
  const select = element("select", { id: "against", "data-place": "against" }, ...options);
  select.addEventListener("change", () => (location.hash = pairLink(task, entry, rivals[select.selectedIndex])));
  return element(
    "nav",
    { class: "row spread match-bar", "aria-label": "Pair" },
    element("a", { id: "back", "data-place": "back", href: taskLink(task) }, `← ${contest.title}`),
    element("b", {}, task.name),
    element("label", {}, "Against ", select),
  );
}

/** @param {OpenPair} pair */
export function pairView(pair) {
  const { task, entry, against, matches, isWhole } = pair;
  const results = matches.map((meeting) => resultIn(meeting, entry, against));
  const listed = ["won", "drew", "lost"].map((word) => results.filter((result) => result === word).length);
  const row = task.tournament?.rows.find(({ name }) => name === entry);
  const known = row?.against[task.tournament?.rivals.indexOf(against) ?? -1];
  const tally = known ?? (isWhole ? listed : undefined);
  const [count, total] = [listed, tally ?? []].map((parts) => parts.reduce((sum, each) => sum + each, 0));
  const cure = isLive ? "The grid of matches leads to all of them." : "referee report --format csv lists them all.";
  const words = [
    count < total && `Of their ${plural(total, "match", "matches")}, this page lists ${showNumber(count)}.`,
    !tally && "This page has no room for every match, so these may not be all of theirs.",
  ].find(Boolean);
  const labels = ["wins", "draws", "losses"];
  return [
    pairBar(pair),
    card(
      `${entry} against ${against}`,
      tally && figures(tally.map((each, index) => [labels[index], showNumber(each)])),
      words && element("p", { class: "notice" }, words, !isWhole && ` ${cure}`),
      matches.length > 0 ? pairSheet(pair).root : !words && element("p", { class: "muted" }, "They have not met."),
    ),
  ];
}
