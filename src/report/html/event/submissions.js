// Lists of submissions, and the screen of one with its matches and its source.

/** @import { Details, MatchRow, Own, Replay, SubmissionRow } from "report" */
/** @import { Screen } from "./parts.js" */
import { button, element, figures, fill } from "../page/dom.js";
import { plural, showNumber, verdictBadge } from "../page/format.js";
import { Player } from "../replay/player.js";
import { apiAddress, attempt, linkTo, listRow, listTable, outcomeLine, refill, showMoment, stateBadge } from "./parts.js";
import { ask, ownAddress, tell } from "./server.js";

const SUBMISSIONS_LISTED = 300;
/** A bot's matches come in without any change to its row, so its screen asks again this often. */
const MATCHES_MILLISECONDS = 3000;

/**
 * The newest come first.
 * @param {SubmissionRow[]} submissions
 * @param {Own} own
 */
export function submissionList(submissions, own) {
  if (submissions.length === 0) return [element("p", { class: "muted" }, "There are no submissions here.")];
  const [isHost, isIcpc] = [own.role === "host", own.ranking === "icpc"];
  const rows = submissions.slice(-SUBMISSIONS_LISTED).reverse().map((one) =>
    listRow(
      element("a", { href: linkTo({ submission: one.id }), "data-key": one.id }, `#${one.id}`),
      ...(isHost ? [one.entrant] : []),
      one.task,
      stateBadge(one),
      [one.score === null || isIcpc ? "" : showNumber(one.score), one.counts && !isIcpc ? "counts" : ""].filter(Boolean).join(", "),
      showMoment(one.time),
    ),
  );
  const more = submissions.length - rows.length;
  return [
    listTable(["no.", ...(isHost ? ["entrant"] : []), "task", "result", isIcpc ? "" : "score", "time"], rows),
    more > 0 && element("p", { class: "muted" }, `${plural(more, "earlier submission")} can be found by searching.`),
  ];
}

/**
 * @param {Own} first
 * @returns {Screen}
 */
export function submissionsScreen(first) {
  const search = element("input", { type: "search", "aria-label": "Search", placeholder: "Entrant, task, result or #number" });
  const [list, line] = [element("div", { class: "stack" }), outcomeLine()];
  let latest = first;
  const found = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    return latest.submissions.filter((one) => {
      const text = [one.entrant, one.task, one.state, one.verdict, one.language].join(" ").toLowerCase();
      return words.every((word) => (word.startsWith("#") ? word === `#${one.id}` : text.includes(word)));
    });
  };
  const rejudge = button({}, () =>
    attempt(line, async () => {
      const submissions = found().map((one) => one.id);
      if (!confirm(`Judge ${plural(submissions.length, "submission")} again?`)) return "";
      await tell("host/rejudge", { submissions });
      return `${plural(submissions.length, "submission")} will be judged again.`;
    }), "Judge these again");
  const show = () => refill(list, found(), () => submissionList(found(), latest));
  search.addEventListener("input", show);
  return {
    root: element("section", { class: "card stack" }, element("div", { class: "row" }, search, first.role === "host" && rejudge), line, list),
    update({ own }) {
      latest = own;
      show();
    },
  };
}

/**
 * @param {MatchRow} match
 * @param {string} entrant
 */
function describeSeats({ seats }, entrant) {
  if (seats.every(([name]) => name === entrant)) return "trial against itself";
  const [own, rivals] = [seats.find(([name]) => name === entrant)?.[1], seats.filter(([name]) => name !== entrant)];
  const names = rivals.map(([name]) => name).join(", ");
  if (!own) return `no result against ${names}`;
  if (rivals.length > 1) return `rank ${own} against ${names}`;
  return `${own === rivals[0][1] ? "drew with" : own === 1 ? "beat" : "lost to"} ${names}`;
}

/**
 * A bot that loses is still `accepted`, so its match shows how it went in place of that.
 * @param {MatchRow} match
 * @param {string} entrant
 */
function resultBadge({ seats, verdict }, entrant) {
  const [own, rivals] = [seats.find(([name]) => name === entrant)?.[1], seats.filter(([name]) => name !== entrant)];
  if (verdict !== "accepted" || !own || rivals.length === 0) return verdictBadge(verdict);
  const [words, tone] = own > 1 ? ["lost", "bad"] : rivals.some(([, rank]) => rank === 1) ? ["drew", ""] : ["won", "good"];
  return element("span", { class: `badge ${tone}` }, words);
}

/**
 * @param {Details} details
 * @param {SubmissionRow} submission
 */
function matchList({ matches }, submission) {
  if (matches[0]?.verdict === "build-failed") {
    return [element("h3", {}, "It could not be built"), element("pre", { class: "source" }, matches[0].message)];
  }
  const hasRivals = matches.some((match) => match.seats.length > 0);
  const rows = matches.map((match) =>
    listRow(
      match.case,
      ...(hasRivals ? [describeSeats(match, submission.entrant)] : []),
      resultBadge(match, submission.entrant),
      ...(hasRivals ? [] : [showNumber(match.score)]),
      `${match.cpuMs} ms`,
      match.hasReplay && element("a", { href: linkTo({ submission: submission.id, match: match.id }), "data-key": match.id }, "Watch"),
      element("span", { class: "match-message" }, match.message ?? "hidden case"),
    ),
  );
  const headings = hasRivals ? ["case", "match", "result"] : ["case", "verdict", "score"];
  return [element("h3", {}, "Matches"), rows.length > 0 ? listTable([...headings, "time", "", ""], rows) : "None has been played yet."];
}

/** @param {Details} details */
function sourceList({ files }) {
  return files.map(({ name, size, text }) =>
    element(
      "details",
      { open: files.length === 1 },
      element("summary", {}, `${name}, ${plural(size, "byte")}`),
      text === null ? element("p", { class: "muted" }, "Download it to read it.") : element("pre", { class: "source" }, text),
    ),
  );
}

/**
 * @param {SubmissionRow} submission
 * @param {Own} own
 * @param {HTMLElement} line
 */
function submissionHeading(submission, own, line) {
  const { id, state } = submission;
  const order = (/** @type {string} */ words, /** @type {string} */ address, /** @type {object} */ value) =>
    own.role === "host" && button({ "data-key": address }, () => attempt(line, async () => void (await tell(address, value))), words);
  /** @type {[string, string | null][]} */
  const facts = [
    ["Entrant", submission.entrant],
    ["Task", submission.task],
    ["Time", showMoment(submission.time)],
    ["Language", submission.language],
    ["Score", submission.score === null || own.ranking === "icpc" ? null : showNumber(submission.score)],
  ];
  return [
    element("div", { class: "row" }, element("h2", {}, `Submission ${id}`), stateBadge(submission)),
    figures(facts.flatMap(([name, value]) => (value === null ? [] : [[name, value]]))),
    state === "held" && element("pre", { class: "notice" }, submission.hold ?? "It could not be judged, and counts for nothing yet. The host can see why."),
    element(
      "p",
      { class: "row" },
      element("a", { href: ownAddress(apiAddress(own, `submissions/${id}/files`)), class: "download" }, "Download"),
      state !== "left-out" && order("Judge again", "host/rejudge", { submissions: [id] }),
      order(state === "left-out" ? "Take back in" : "Leave out", "host/leave-out", { submission: id, left_out: state !== "left-out" }),
    ),
  ];
}

/**
 * @param {number} id
 * @returns {Screen}
 */
export function submissionScreen(id) {
  const [heading, matches, source] = [0, 1, 2].map(() => element("div", { class: "stack" }));
  const [line, fault] = [outcomeLine(), outcomeLine()];
  /** @type {SubmissionRow | undefined} */
  let submission;
  let [asked, hasRivals] = [0, false];
  const load = () => {
    const [row, number] = [submission, ++asked];
    if (!row) return;
    attempt(fault, async () => {
      const details = /** @type {Details} */ (await ask(`submission?id=${id}`));
      if (number !== asked) return;
      hasRivals = details.matches.some((match) => match.seats.length > 0);
      refill(matches, details.matches, () => matchList(details, row));
      refill(source, details.files, () => [element("h3", {}, "Source"), ...sourceList(details)]);
    });
  };
  const timer = setInterval(() => hasRivals && !document.hidden && load(), MATCHES_MILLISECONDS);
  return {
    root: element("section", { class: "card stack" }, heading, line, fault, matches, source),
    update({ own }) {
      const row = own.submissions.find((one) => one.id === id);
      const hasChanged = JSON.stringify(row) !== JSON.stringify(submission);
      submission = row;
      refill(heading, row, () => (row ? submissionHeading(row, own, line) : ["You have no such submission."]));
      if (hasChanged) load();
    },
    close: () => clearInterval(timer),
  };
}

/**
 * @param {number} id The submission's.
 * @param {string} match
 * @returns {Screen}
 */
export function replayScreen(id, match) {
  const [line, stage] = [outcomeLine(), element("div")];
  /** @type {Player | undefined} */
  let player;
  let [isOpen, shown] = [true, ""];
  const back = element("p", {}, element("a", { href: linkTo({ submission: id }) }, `← Submission ${id}`));
  const load = async () => {
    const replay = /** @type {Replay} */ (await ask(`replay?${new URLSearchParams({ id: String(id), match })}`));
    if (!isOpen) return;
    player?.close();
    fill(stage);
    player = new Player(stage, [replay]);
    stage.scrollIntoView();
  };
  return {
    root: element("div", { class: "stack" }, back, line, stage),
    update({ own }) {
      // A submission that is judged again has new matches.
      const state = own.submissions.find((one) => one.id === id)?.state ?? "unknown";
      if (state !== shown && (state === "judged" || !shown)) attempt(line, load);
      shown = state;
    },
    close() {
      isOpen = false;
      player?.close();
    },
  };
}
