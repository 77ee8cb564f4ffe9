// How a page that `referee serve` has sent gets its data. `live.rs` is the other side.

/** @import { FoundMatch, LiveResults, TaskTab } from "report" */

/** How long to wait before trying a server again that has not answered, in milliseconds. */
const RETRY_PAUSE = 3000;

const FORBIDDEN = 403;
/** @type {LiveResults} What the page shows once the server has restarted with another secret in its address. */
const MOVED = {
  status: { isGrading: false, problem: "the server was started again; open the address that it printed" },
  contest: null,
  tasks: [],
};

/** Which cases the grids hold. */
let caseWindow = new URLSearchParams();
/** @type {(results: LiveResults | null) => void} */
let showResults = () => {};
let isFetching = false;
let isOutdated = false;

/** Fetches one at a time, so that a slow machine skips updates and never queues them. */
async function fetchResults() {
  isOutdated = true;
  if (isFetching) return;
  isFetching = true;
  while (isOutdated) {
    isOutdated = false;
    const results = await fetch(`results?${caseWindow}`)
      .then((response) => (response.status === FORBIDDEN ? MOVED : response.json()))
      .catch(() => null);
    if (!results) setTimeout(fetchResults, RETRY_PAUSE);
    showResults(results);
  }
  isFetching = false;
}

/** @param {(results: LiveResults | null) => void} show Is called with null while the server is away. */
export function followServer(show) {
  showResults = show;
  /** @type {EventSource | undefined} */
  let events;
  let retry = 0;
  // A browser has six connections to one server for all its tabs, so a hidden tab gives up its own.
  const listen = () => {
    events?.close();
    clearTimeout(retry);
    if (document.hidden) return;
    events = new EventSource("events");
    events.addEventListener("message", fetchResults);
    events.addEventListener("error", () => {
      events?.close();
      retry = setTimeout(listen, RETRY_PAUSE);
      if (!isFetching) void fetchResults();
    });
  };
  document.addEventListener("visibilitychange", listen);
  if (document.hidden) void fetchResults();
  listen();
}

/**
 * The word beside the page's name. It is "live" only while the page shows the contest as it is.
 * @param {LiveResults | null} results
 */
export function liveState(results) {
  if (!results) return "offline";
  if (results.status.problem) return "behind";
  return results.status.isGrading ? "grading" : "live";
}

/**
 * Moves a task's grid to the batch of cases that holds `caseNumber`.
 * @param {TaskTab} task
 * @param {number} caseNumber
 */
export function turnToCase(task, caseNumber) {
  caseWindow = new URLSearchParams({ task: task.name, from: String(caseNumber - 1) });
  void fetchResults();
}

/**
 * The results on the case that a link names, and the replays of the entries that it names.
 * @param {TaskTab} task
 * @param {URLSearchParams} link
 * @param {boolean} wantsReplays
 * @returns {Promise<FoundMatch | "missing" | "unanswered">}
 */
export async function fetchMatch(task, link, wantsReplays) {
  const keys = wantsReplays ? ["on", "entry", "with", "seating"] : ["on"];
  const query = new URLSearchParams([...link].filter(([key]) => keys.includes(key)));
  query.set("task", task.name);
  try {
    const response = await fetch(`match?${query}`);
    return [400, 404].includes(response.status) ? "missing" : await response.json();
  } catch {
    return "unanswered";
  }
}
