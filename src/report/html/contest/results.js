/** @import { Embedding, EntryRow, ListedCase, Meeting, Meetings, Overview, TaskTab } from "report" */
import { pageData } from "../page/dom.js";

/** Whether the page has come without data, from a server that has it. */
export const isLive = document.getElementById("contest") === null;
/** On a live page, these two are set before anything is drawn. @type {Overview} */
export let contest;
/** @type {TaskTab[]} */
export let tasks;
export const embedding = /** @type {Embedding} */ (
  isLive ? { count: 0, isFull: false, faults: {}, aliases: {} } : pageData("embedding")
);

/** @param {{ contest: Overview, tasks: TaskTab[] }} results */
export function setResults(results) {
  ({ contest, tasks } = results);
}

export function resultsInPage() {
  const whole = /** @type {Overview} */ (pageData("contest"));
  const taskOf = (/** @type {number} */ index) => /** @type {TaskTab} */ (pageData(`task-${index}`));
  return { contest: whole, tasks: Array.from({ length: whole.taskCount }, (_, at) => taskOf(at)) };
}

export function hasOverall() {
  const isEvent = contest.overall.some(({ tries }) => tries.length > 0);
  return (isEvent || tasks.length !== 1) && (contest.overall.length > 0 || tasks.length === 0);
}

/** @type {Map<TaskTab, Meetings>} */
const parsedMeetings = new Map();
/** @type {Map<Meeting, string>} */
const meetingIds = new Map();

/**
 * The matches that a file lists of a tournament.
 * @param {TaskTab} task
 */
export function meetingsInPage(task) {
  const index = tasks.indexOf(task);
  const meetings = parsedMeetings.get(task) ?? /** @type {Meetings} */ (pageData(`meetings-${index}`));
  if (!parsedMeetings.has(task)) {
    parsedMeetings.set(task, meetings);
    meetings.matches.forEach((meeting, at) => meetingIds.set(meeting, `replay-${index}-m${at}`));
  }
  return meetings;
}

/**
 * The id under which a file holds a cell's replay, or the reason why it does not.
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 */
export function replayId(task, entry, column) {
  const id = `replay-${tasks.indexOf(task)}-${task.entries.indexOf(entry)}-${task.cases[column].number}`;
  return embedding.aliases[id] ?? id;
}

/** @param {Meeting} meeting */
export function meetingReplayId(meeting) {
  const id = meetingIds.get(meeting) ?? "";
  return embedding.aliases[id] ?? id;
}

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 */
export function isEmbedded(task, entry, column) {
  return !isLive && document.getElementById(replayId(task, entry, column)) !== null;
}

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 */
export function isPlayable(task, entry, column) {
  return isLive ? Boolean(entry.matches[column]?.[6]) : isEmbedded(task, entry, column);
}

/** @param {Meeting} meeting */
export function isMeetingPlayable(meeting) {
  return isLive ? meeting.hasReplay : document.getElementById(meetingReplayId(meeting)) !== null;
}

/**
 * @param {Meeting} meeting
 * @param {string} name
 */
export function seatOf({ seats }, name) {
  return seats.find(([own]) => own === name);
}

/**
 * Whether the lowest score is the best. Shares of the best score, counts and ratings always rise.
 * @param {TaskTab} task
 */
export function isLowerBetter({ scoring, objective, tournament }) {
  return scoring === "golf" || (objective === "min" && !tournament && ["mean", "points"].includes(scoring));
}

/** @param {TaskTab} task */
export function taskLink(task) {
  return `#${new URLSearchParams({ task: task.name })}`;
}

/**
 * @param {TaskTab} task
 * @param {ListedCase} on
 * @param {EntryRow} entry
 * @param {EntryRow} [rival] The entry to play beside it.
 */
export function matchLink(task, on, entry, rival) {
  const link = new URLSearchParams({ task: task.name, on: on.id, entry: entry.name });
  if (rival) link.set("with", rival.name);
  return `#${link}`;
}

/**
 * Leads to the matches in which two entries met.
 * @param {TaskTab} task
 * @param {string} entry
 * @param {string} against
 */
export function pairLink(task, entry, against) {
  return `#${new URLSearchParams({ task: task.name, entry, against })}`;
}

/** @param {string} name */
export function entrantLink(name) {
  return `#${new URLSearchParams({ entrant: name })}`;
}

/** @param {string} name A file's path, or a number. */
export function caseTitle(name) {
  return /^\d+$/.test(name) ? `case ${name}` : name;
}
