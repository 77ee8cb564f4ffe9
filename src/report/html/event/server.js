// All that the page asks of its server.

/** @import { Own, Table } from "report" */
import { recall, remember } from "../page/storage.js";

/** @typedef {{ own: Own, table: Table }} EventData */

const RECONNECT_MILLISECONDS = 3000;
let clockOffset = 0;

/**
 * Takes the key of the viewer's link out of the address bar, where it would be shown to the room or shared
 * with a link to a match. The tab keeps it through a reload, but an address that is opened anew is public.
 */
function takeKey() {
  const [, base, key] = location.pathname.match(/^(.*\/)([0-9a-f]{32}\/)$/) ?? [];
  const visit = performance.getEntriesByType("navigation")[0];
  const isReturn = visit instanceof PerformanceNavigationTiming && visit.type !== "navigate";
  const own = key ?? (isReturn ? recall("sessionStorage", "key") : null) ?? "";
  remember("sessionStorage", "key", own);
  if (key && recall("sessionStorage", "key") !== key) return "";
  if (key) history.replaceState(null, "", base + location.hash);
  return own;
}

const viewerKey = takeKey();

/**
 * The address by which the viewer reaches something on the server.
 * @param {string} path
 */
export function ownAddress(path) {
  return viewerKey + path;
}

export function signOut() {
  remember("sessionStorage", "key", "");
  location.assign(viewerKey ? "." : "..");
}

/** The server's time, since a phone's own clock may be wrong. */
export function serverNow() {
  return Date.now() + clockOffset;
}

/**
 * Throws an error whose message is the server's reason.
 * @param {string} address
 * @param {RequestInit} [options]
 * @returns {Promise<unknown>}
 */
export async function ask(address, options) {
  const answer = await fetch(ownAddress(address), options).catch(() => {
    throw new Error("the server cannot be reached");
  });
  const body = await answer.json().catch(() => undefined);
  if (answer.ok && body !== undefined) return body;
  throw new Error(body?.message ?? `the server answered ${answer.status} ${answer.statusText}`);
}

/**
 * @param {string} address
 * @param {object} [value]
 */
export function tell(address, value = {}) {
  const headers = { "content-type": "application/json" };
  return ask(address, { method: "POST", headers, body: JSON.stringify(value) });
}

/**
 * Calls `show` with the data at once and after each change, and `warn` with why they may be stale, or nothing.
 * @param {(data: EventData) => void} show
 * @param {(words: string) => void} warn
 */
export function followEvent(show, warn) {
  /** @type {Record<string, { tag: string, value: unknown }>} */
  const parts = {};
  /** @type {EventSource | undefined} */
  let news;
  /** @type {Record<string, string> | undefined} */
  let wanted;
  let [isFetching, timer] = [false, 0];

  /** @param {unknown} error */
  const reconnect = (error) => {
    news?.close();
    warn(`This page is not live: ${error instanceof Error ? error.message : "the connection was lost"}.`);
    clearTimeout(timer);
    timer = setTimeout(listen, RECONNECT_MILLISECONDS);
  };

  const catchUp = async () => {
    isFetching = true;
    try {
      while (wanted) {
        const tags = wanted;
        wanted = undefined;
        const stale = ["own", "table"].filter((name) => parts[name]?.tag !== tags[name]);
        const values = await Promise.all(stale.map((name) => ask(name)));
        stale.forEach((name, at) => (parts[name] = { tag: tags[name], value: values[at] }));
        warn("");
        show(/** @type {EventData} */ ({ own: parts.own.value, table: parts.table.value }));
      }
    } catch (error) {
      reconnect(error);
    }
    isFetching = false;
  };

  // A browser has only a few connections to one server, so a hidden tab gives its own up.
  function listen() {
    news?.close();
    if (document.hidden && parts.own) return;
    news = new EventSource(ownAddress("news"));
    news.addEventListener("message", ({ data }) => {
      const { now, ...tags } = JSON.parse(data);
      [clockOffset, wanted] = [now - Date.now(), tags];
      if (!isFetching) catchUp();
    });
    // A stream does not say why it failed, but another request does.
    news.addEventListener("error", () => ask("own").then(reconnect, reconnect));
  }
  document.addEventListener("visibilitychange", listen);
  listen();
}
