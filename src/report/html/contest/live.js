// How a page that `referee serve` has sent gets its data. `live.rs` is the other side.

/** @import { FoundMatch, LiveResults, Meetings, TaskTab } from "report" */

/** How long to wait before trying a server again that has not answered, in milliseconds. */
const RETRY_PAUSE = 3000;
/** A connection can die without a sign, so after this long without news the page connects again. */
const LONGEST_QUIET = 5000;
/** The server greets each connection at once. After this long without that, it counts as gone. */
const GREETING_PATIENCE = 8000;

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

/** The server's number for the results that were last asked for. It is forgotten when a request fails. */
let knownRevision = "";
/** Ends the requests that wait for a server which has fallen silent. */
let pendingRequests = new AbortController();

/** Fetches one at a time, so that a slow machine skips updates and never queues them. */
async function fetchResults() {
  isOutdated = true;
  if (isFetching) return;
  isFetching = true;
  while (isOutdated) {
    isOutdated = false;
    const results = await fetch(`results?${caseWindow}`, { signal: pendingRequests.signal })
      .then((response) => (response.status === FORBIDDEN ? MOVED : response.json()))
      .catch(() => null);
    if (!results) knownRevision = "";
    showResults(results);
  }
  isFetching = false;
}

/** @param {(results: LiveResults | null) => void} show Is called with null while the server is away. */
export function followServer(show) {
  showResults = show;
  /** @type {EventSource | undefined} */
  let events;
  let timer = 0;
  /** @type {(pause: number, act: () => void) => void} */
  const next = (pause, act) => {
    clearTimeout(timer);
    timer = setTimeout(act, pause);
  };
  const giveUp = () => {
    [knownRevision, isOutdated] = ["", false];
    pendingRequests.abort();
    pendingRequests = new AbortController();
    show(null);
    listen();
  };
  const listen = () => {
    events?.close();
    next(GREETING_PATIENCE, giveUp);
    events = new EventSource("events");
    events.addEventListener("message", ({ data }) => {
      // A browser has six connections to one server for all its tabs, so a hidden tab only looks in.
      if (document.hidden) events?.close();
      next(LONGEST_QUIET, listen);
      if (data === knownRevision) return;
      knownRevision = data;
      void fetchResults();
    });
    events.addEventListener("error", () => {
      events?.close();
      knownRevision = "";
      next(RETRY_PAUSE, listen);
      void fetchResults();
    });
  };
  document.addEventListener("visibilitychange", () => {
    // A server that was started again between two looks may have reached the same number.
    if (!document.hidden) knownRevision = "";
    listen();
  });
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
 * @param {string} route
 * @param {URLSearchParams} query
 */
async function fetchPart(route, query) {
  try {
    const response = await fetch(`${route}?${query}`, { signal: pendingRequests.signal });
    return [400, 404].includes(response.status) ? "missing" : await response.json();
  } catch {
    // The next greeting then counts as news, and the page asks again.
    knownRevision = "";
    return "unanswered";
  }
}

/**
 * The results on the case that a link names, and the replays of the entries that it names.
 * @param {TaskTab} task
 * @param {URLSearchParams} link
 * @param {boolean} wantsReplays
 * @returns {Promise<FoundMatch | "missing" | "unanswered">}
 */
export function fetchMatch(task, link, wantsReplays) {
  const keys = ["on", "entry", "with", "seating"];
  const query = new URLSearchParams([...link].filter(([key]) => keys.includes(key)));
  query.set("task", task.name);
  if (!wantsReplays) query.set("peek", "true");
  return fetchPart("match", query);
}

/**
 * @param {TaskTab} task
 * @param {string} entry
 * @param {string} against
 * @returns {Promise<Meetings | "missing" | "unanswered">}
 */
export function fetchPair(task, entry, against) {
  return fetchPart("pair", new URLSearchParams({ task: task.name, entry, against }));
}
