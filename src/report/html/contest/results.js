/** @import { Case, Contest, Embedding, Entry, Task } from "./types.js" */
import { pageData } from "../page/dom.js";

export const contest = /** @type {Contest} */ (pageData("contest"));
export const embedding = /** @type {Embedding} */ (pageData("embedding"));
export const tasks = Array.from(
  { length: contest.taskCount },
  (_, index) => /** @type {Task} */ (pageData(`task-${index}`)),
);

/**
 * @param {Task} task
 * @param {Entry} entry
 * @param {number} column
 */
export function replayId(task, entry, column) {
  return `replay-${tasks.indexOf(task)}-${task.entries.indexOf(entry)}-${task.cases[column].number}`;
}

/**
 * @param {Task} task
 * @param {Entry} entry
 * @param {number} column
 */
export function isEmbedded(task, entry, column) {
  return document.getElementById(replayId(task, entry, column)) !== null;
}

/** @param {Task} task */
export function taskLink(task) {
  return `#${new URLSearchParams({ task: task.name })}`;
}

/**
 * @param {Task} task
 * @param {Case} on
 * @param {Entry} entry
 * @param {Entry} [rival] The entry to play beside it.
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
