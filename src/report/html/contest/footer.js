// What the page says of the replays that it holds. Each claim is checked against the page itself.

/** @import { TaskTab } from "report" */
import { element } from "../page/dom.js";
import { plural, showNumber } from "../page/format.js";
import { contest, embedding, isEmbedded, isLive, isMeetingPlayable, meetingsInPage, tasks } from "./results.js";

/**
 * For each entry that failed, whether the page holds its first failure, and the winner's match on that case.
 * @param {TaskTab} task
 */
function firstFailuresHeld(task) {
  return task.entries.flatMap((entry) => {
    if (!entry.failure) return [];
    const column = task.cases.findIndex(({ number }) => number === entry.failure?.case.number);
    const [own, winners] = [entry, task.entries[0]].map((each) => column >= 0 && isEmbedded(task, each, column));
    return [{ own, winners: winners && task.entries[0].rank === 1 && !task.tournament }];
  });
}

/**
 * For each cell of the cross table that has a loss, whether the page holds one.
 * @param {TaskTab} task
 */
function lossesHeld(task) {
  const held = new Set();
  for (const { seats, isLeftOut } of meetingsInPage(task).matches.filter(isMeetingPlayable)) {
    for (const [loser, rank] of isLeftOut ? [] : seats) {
      for (const [winner, better] of seats) if (Number(better) < Number(rank)) held.add(`${loser}\n${winner}`);
    }
  }
  const { rows = [], rivals = [] } = task.tournament ?? {};
  return rows.flatMap(({ name, against }) =>
    against.flatMap((tally, index) => (tally?.[2] ? [held.has(`${name}\n${rivals[index]}`)] : [])),
  );
}

/** What the page made room for, if it had to choose. */
function choiceWords() {
  const holdsAll = (/** @type {boolean[]} */ held) => held.length > 0 && held.every(Boolean);
  const failures = tasks.flatMap(firstFailuresHeld);
  const beside = holdsAll(failures.map(({ winners }) => winners)) ? ", with the winner’s match on that case" : "";
  const parts = [
    holdsAll(tasks.flatMap(lossesHeld)) && "a loss for each cell of the cross table that has one",
    holdsAll(failures.map(({ own }) => own)) && `each entry’s first failure${beside}`,
  ].filter(Boolean);
  return `There was no room for more.${parts.length > 0 ? ` They include ${parts.join(", and ")}.` : ""}`;
}

/** What the host can do about the listed matches that the page does not play. */
function commandWords() {
  const transcripts = tasks.flatMap((task) => [
    ...task.entries.flatMap((entry) =>
      entry.matches.flatMap((match, column) => (match && !isEmbedded(task, entry, column) ? [match[4]] : [])),
    ),
    ...meetingsInPage(task).matches.flatMap((meeting) => (isMeetingPlayable(meeting) ? [] : [meeting.transcript])),
  ]);
  if (transcripts.length === 0) return "";
  const others = embedding.count > 0 ? "other " : "";
  if (!transcripts.some(Boolean)) return `The run kept no transcript of any ${others}match that it lists.`;
  const proviso = transcripts.every(Boolean) ? "" : ", if the run kept its transcript";
  return `Any ${others}match that it lists shows the command that replays it${proviso}.`;
}

function replayWords() {
  const faults = Object.keys(embedding.faults).length;
  const where = tasks.some(({ tournament }) => tournament)
    ? "found through the cross table and the grid of matches"
    : "marked in the grid of matches";
  return [
    embedding.count > 0 ? `This page holds ${plural(embedding.count, "replay")}, ${where}.` : "This page holds no replay.",
    embedding.isFull && choiceWords(),
    faults > 0 && `It leaves out ${showNumber(faults)} whose transcript is too large, missing or damaged.`,
    contest.folder !== null && commandWords(),
  ];
}

/** @param {boolean} isFollowing Whether the page has a server that keeps it up to date. */
export function contestFooter(isFollowing) {
  const hidesCases = tasks.some((task) => task.hasHiddenCases || task.cases.some(({ isHidden }) => isHidden));
  const sentences = [
    ...(isLive ? [isFollowing && "This page follows the run as it is played."] : replayWords()),
    contest.isPublic && hidesCases && "A hidden case shows its results, and has no replay.",
    contest.folder !== null &&
      contest.holdsHiddenCases &&
      !contest.isBench &&
      `To publish no hidden case, use referee ${isLive ? "serve" : "report --format html"} --public.`,
  ];
  return element("footer", { class: "muted" }, sentences.filter(Boolean).join(" "));
}
