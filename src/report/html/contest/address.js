// Works out what the page's address names.

/** @import { EntryRow, FoundMatch, Replay, TaskTab } from "report" */
import { pageData, readLink } from "../page/dom.js";
import { fetchMatch } from "./live.js";
import { contest, embedding, hasOverall, isEmbedded, isLive, replayId, tasks } from "./results.js";

/**
 * A task with one case's matches at `column`. `replayOf` gives a replay, or else why there is none.
 * @typedef {{ task: TaskTab, column: number, seatings?: string[], replayOf: (entry: EntryRow) => Replay | string | undefined }} OnCase
 */

/**
 * @param {TaskTab} task
 * @param {URLSearchParams} link
 * @returns {OnCase | undefined}
 */
function caseInPage(task, link) {
  const column = task.cases.findIndex(({ id }) => id === link.get("on"));
  const replayOf = (/** @type {EntryRow} */ entry) =>
    isEmbedded(task, entry, column)
      ? /** @type {Replay} */ (pageData(replayId(task, entry, column)))
      : embedding.faults[replayId(task, entry, column)];
  return column < 0 ? undefined : { task, column, replayOf };
}

/**
 * @param {TaskTab} task
 * @param {FoundMatch} found
 * @returns {OnCase}
 */
function caseFromServer(task, { cases, column, messages, matches, seatings, replays }) {
  const [byName, replayByName] = [new Map(Object.entries(matches)), new Map(Object.entries(replays))];
  const entries = task.entries.map((entry) => ({
    ...entry,
    matches: cases.map((_, at) => (at === column && byName.get(entry.name)) || null),
  }));
  return {
    task: { ...task, cases, messages, entries },
    column,
    seatings,
    replayOf: ({ name }) => replayByName.get(name),
  };
}

/** The task, match or entrant in the address, and words for any part that this report lacks. */
export async function readAddress(wantsReplays = true) {
  const link = readLink();
  const named = tasks.find(({ name }) => name === link.get("task"));
  const task = named ?? (hasOverall() ? undefined : tasks[0]);
  const hasCase = task && (named || !link.has("task")) && link.has("on");
  const found = hasCase && isLive ? await fetchMatch(task, link, wantsReplays) : "missing";
  /** @type {OnCase | undefined} */
  let onCase;
  if (hasCase && !isLive) onCase = caseInPage(task, link);
  else if (hasCase && typeof found === "object") onCase = caseFromServer(task, found);

  const entryOf = (/** @type {string} */ key) =>
    (onCase?.task ?? task)?.entries.find(({ name }) => name === link.get(key));
  const entrant = contest.overall.find(({ name }) => name === link.get("entrant"));
  /** @type {[key: string, noun: string, isFound: unknown][]} */
  const parts = [
    ["task", "task", named],
    ["on", "case", onCase],
    ["entry", "entry", entryOf("entry")],
    ["with", "entry", entryOf("with")],
    ["seating", "match", !wantsReplays || onCase?.seatings?.includes(link.get("seating") ?? "")],
    ["entrant", "entrant", entrant],
  ];
  const [key, noun] = parts.find(([name, , isFound]) => link.has(name) && !isFound) ?? [];
  const lack =
    found === "unanswered"
      ? "The server did not send this match."
      : key && `This link names the ${noun} “${link.get(key)}”, which is not in this report.`;
  const entries = [...new Set(["entry", "with"].flatMap((name) => entryOf(name) ?? []))];
  return { task, match: onCase && entryOf("entry") && { ...onCase, entries }, entrant, lack };
}
