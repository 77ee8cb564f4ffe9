/** @import { Embedding, EntryRow, ListedCase, Overview, TaskTab } from "report" */
import { pageData } from "../page/dom.js";

/** Whether the page has come without data, from a server that has it. */
export const isLive = document.getElementById("contest") === null;
/** On a live page, these two are set before anything is drawn. @type {Overview} */
export let contest;
/** @type {TaskTab[]} */
export let tasks;
export const embedding = /** @type {Embedding} */ (
  isLive ? { count: 0, isFull: false, faults: {} } : pageData("embedding")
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
  return tasks.length !== 1 && (contest.overall.length > 0 || tasks.length === 0);
}

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 */
export function replayId(task, entry, column) {
  return `replay-${tasks.indexOf(task)}-${task.entries.indexOf(entry)}-${task.cases[column].number}`;
}

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 */
export function isEmbedded(task, entry, column) {
  return document.getElementById(replayId(task, entry, column)) !== null;
}

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
 * @param {number} column
 */
export function isPlayable(task, entry, column) {
  return isLive ? !task.cases[column].isHidden : isEmbedded(task, entry, column);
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

/** @param {string} name */
export function entrantLink(name) {
  return `#${new URLSearchParams({ entrant: name })}`;
}

/** @param {string} name A file's path, or a number. */
export function caseTitle(name) {
  return /^\d+$/.test(name) ? `case ${name}` : name;
}
