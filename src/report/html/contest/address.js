// Works out what the page's address names.

/** @import { EntryRow, FoundMatch, Meeting, Meetings, Replay, TaskTab } from "report" */
import { pageData, readLink } from "../page/dom.js";
import { fetchMatch, fetchPair } from "./live.js";
import { contest, embedding, hasOverall, isLive, meetingReplayId, meetingsInPage } from "./results.js";
import { replayId, seatOf, tasks } from "./results.js";

/**
 * @typedef {object} OnCase A task with one case's matches at `column`.
 * @property {TaskTab} task
 * @property {number} column
 * @property {Meeting[]} seatings In a tournament, the entry's matches on the case.
 * @property {(entry: EntryRow) => Replay | string | undefined} replayOf A replay, or else why there is none.
 * @property {FoundMatch["stamps"]} stamps On a live page, these change when a replay does.
 */

/** @typedef {OnCase & { entries: EntryRow[], meeting: Meeting | undefined }} OpenMatch */
/** @typedef {Meetings & { task: TaskTab, entry: string, against: string, rivals: string[] }} OpenPair */

/**
 * @param {string} id
 * @param {string} name The entry on whose seat it opens. One replay serves all the seats of its match.
 */
function replayInPage(id, name) {
  if (!document.getElementById(id)) return embedding.faults[id];
  const replay = /** @type {Replay} */ (pageData(id));
  const seat = replay.seats.findIndex(({ program }) => program === name);
  return seat < 0 ? replay : { ...replay, seat };
}

/**
 * @param {TaskTab} task
 * @param {URLSearchParams} link
 * @returns {OnCase | undefined}
 */
function caseInPage(task, link) {
  const seatings = meetingsInPage(task).matches.filter(
    (meeting) => meeting.case.id === link.get("on") && seatOf(meeting, link.get("entry") ?? ""),
  );
  const chosen = seatings.find(({ name }) => name === link.get("seating"));
  const column = task.cases.findIndex(({ id }) => id === link.get("on"));
  const replayOf = (/** @type {EntryRow} */ entry) =>
    replayInPage(chosen ? meetingReplayId(chosen) : replayId(task, entry, column), entry.name);
  if (column >= 0) return { task, column, seatings, replayOf, stamps: {} };
  if (!chosen) return undefined;
  // A pair's match may be on a case for which the grid had no room.
  const entries = task.entries.map((entry) => ({ ...entry, matches: [null] }));
  return { task: { ...task, cases: [chosen.case], entries }, column: 0, seatings, replayOf, stamps: {} };
}

/**
 * @param {TaskTab} task
 * @param {FoundMatch} found
 * @returns {OnCase}
 */
function caseFromServer(task, { cases, column, messages, matches, seatings, stamps, replays }) {
  const [byName, replayByName] = [new Map(Object.entries(matches)), new Map(Object.entries(replays))];
  const entries = task.entries.map((entry) => ({
    ...entry,
    matches: cases.map((_, at) => (at === column && byName.get(entry.name)) || null),
  }));
  return {
    task: { ...task, cases, messages, entries },
    column,
    seatings,
    stamps,
    replayOf: ({ name }) => replayByName.get(name),
  };
}

/**
 * @param {TaskTab} task
 * @param {URLSearchParams} link
 * @param {boolean} wantsReplays
 */
async function findCase(task, link, wantsReplays) {
  const found = isLive ? await fetchMatch(task, link, wantsReplays) : undefined;
  if (found === undefined) return caseInPage(task, link) ?? "missing";
  return typeof found === "string" ? found : caseFromServer(task, found);
}

/**
 * @param {TaskTab} task
 * @param {URLSearchParams} link
 * @returns {Promise<OpenPair | "missing" | "unanswered">}
 */
async function findPair(task, link) {
  const [entry, against] = ["entry", "against"].map((key) => link.get(key) ?? "");
  const found = isLive ? await fetchPair(task, entry, against) : meetingsInPage(task);
  if (typeof found === "string") return found;
  const own = found.matches.filter((meeting) => seatOf(meeting, entry));
  // A narrowed report has rows only for some entries, but names all of their rivals.
  const names = new Set([
    ...(task.tournament?.rivals ?? []),
    ...task.entries.map(({ name }) => name),
    ...own.flatMap(({ seats }) => seats.map(([name]) => name)),
  ]);
  const rivals = [...names].filter((name) => name !== entry);
  if (!task.tournament || !rivals.includes(against)) return "missing";
  const matches = own.filter((meeting) => seatOf(meeting, against));
  return { task, entry, against, rivals, matches, isWhole: found.isWhole };
}

/**
 * The task, match, pair or entrant in the address, and the first part of it that this report lacks.
 * @param {boolean} wantsReplays Without them, a match has only their stamps.
 */
export async function readAddress(wantsReplays) {
  const link = readLink();
  const named = tasks.find(({ name }) => name === link.get("task"));
  const task = named ?? (hasOverall() ? undefined : tasks[0]);
  const hasTask = task && (named || !link.has("task"));
  const foundCase = hasTask && link.has("on") ? await findCase(task, link, wantsReplays) : "missing";
  const namesPair = link.has("against") && !link.has("on");
  const foundPair = hasTask && namesPair ? await findPair(task, link) : "missing";
  const onCase = typeof foundCase === "object" ? foundCase : undefined;
  const pair = typeof foundPair === "object" ? foundPair : undefined;

  const entryOf = (/** @type {string} */ key) =>
    (onCase?.task ?? task)?.entries.find(({ name }) => name === link.get(key));
  const entrant = contest.overall.find(({ name }) => name === link.get("entrant"));
  const meeting = onCase?.seatings.find(({ name }) => name === link.get("seating"));
  /** @type {[key: string, noun: string, isFound: unknown][]} */
  const parts = [
    ["task", "task", named],
    ["on", "case", onCase],
    ["entry", "entry", entryOf("entry")],
    ["with", "entry", entryOf("with")],
    ["against", "entry", !namesPair || pair],
    ["seating", "match", meeting],
    ["entrant", "entrant", entrant],
  ];
  const [key, noun] = parts.find(([name, , isFound]) => link.has(name) && !isFound) ?? [];
  const entries = [...new Set((meeting ? ["entry"] : ["entry", "with"]).flatMap((name) => entryOf(name) ?? []))];
  const hasMatch = onCase && entryOf("entry") && (meeting || !link.has("seating"));
  return {
    task,
    match: hasMatch ? { ...onCase, entries, meeting } : undefined,
    pair: entryOf("entry") && pair,
    entrant,
    isUnanswered: [foundCase, foundPair].includes("unanswered"),
    lack: key && { noun, name: link.get(key) },
  };
}
