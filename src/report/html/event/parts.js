// Pieces that several of the event's screens use.

/** @import { Own, SubmissionRow } from "report" */
/** @import { Child } from "../page/dom.js" */
/** @import { EventData } from "./server.js" */
import { element, fill, setText } from "../page/dom.js";
import { verdictBadge } from "../page/format.js";

/**
 * A screen is built once, and then told of each change. What the reader has typed into it stays.
 * @typedef {{ root: HTMLElement, update: (data: EventData) => void, close?: () => void }} Screen
 */

/** @type {WeakMap<Element, string>} */
const shownValues = new WeakMap();

/**
 * Fills an element anew if `value` is not what it shows. The focus stays on the element with the same `data-key`.
 * @param {HTMLElement} node
 * @param {unknown} value
 * @param {() => Child[]} make
 */
export function refill(node, value, make) {
  const text = JSON.stringify(value ?? null);
  if (shownValues.get(node) === text) return;
  shownValues.set(node, text);
  const focused = document.activeElement;
  const key = node.contains(focused) && focused?.getAttribute("data-key");
  fill(node, ...make());
  const heir = key ? node.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/** @param {Record<string, string | number>} values */
export function linkTo(values) {
  return `#${new URLSearchParams(Object.entries(values).map(([name, value]) => [name, String(value)]))}`;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function labelled(label, control) {
  return element("label", { class: "field" }, element("span", {}, label), control);
}

/** A line that says how the reader's last action went. */
export function outcomeLine() {
  return element("p", { class: "outcome", role: "status" });
}

/**
 * Does something that the server may refuse, and shows its reason or the words that `act` returns.
 * @param {HTMLElement} line
 * @param {() => Promise<string | void>} act
 */
export async function attempt(line, act) {
  try {
    setText(line, "");
    const words = await act();
    line.className = "outcome good";
    setText(line, words ?? "");
  } catch (error) {
    line.className = "outcome bad";
    setText(line, `Not done: ${error instanceof Error ? error.message : error}.`);
  }
}

/**
 * A form whose button waits while `act` is under way.
 * @param {string} verb
 * @param {() => Promise<string | void>} act
 * @param {Child[]} children
 */
export function actionForm(verb, act, ...children) {
  const [send, line] = [element("button", { class: "primary" }, verb), outcomeLine()];
  const form = element("form", { class: "stack" }, ...children, element("div", {}, send), line);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    send.disabled = true;
    await attempt(line, act);
    send.disabled = false;
  });
  return form;
}

/**
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 */
export function listTable(headings, rows) {
  const head = element("tr", {}, ...headings.map((name) => element("th", { scope: "col" }, name)));
  const table = element("table", { class: "list" }, element("thead", {}, head), element("tbody", {}, ...rows));
  return element("div", { class: "scrolls" }, table);
}

/** @param {Child[]} cells */
export function listRow(...cells) {
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

/** @param {number} milliseconds */
export function showSpan(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const [days, hours] = [Math.floor(seconds / 86_400), Math.floor(seconds / 3600) % 24];
  const rest = [Math.floor(seconds / 60) % 60, seconds % 60].map((count) => String(count).padStart(2, "0"));
  return `${days ? `${days} d ` : ""}${hours}:${rest.join(":")}`;
}

/**
 * A moment in the reader's own time zone, with its date unless that is today's.
 * @param {number} time
 */
export function showMoment(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" });
}

/** @param {SubmissionRow} submission */
export function stateBadge({ state, verdict, played }) {
  if (verdict && state === "judged") return verdictBadge(verdict);
  const words = { playing: played ? `playing, ${played} done` : "playing", held: "held for the host", "left-out": "left out" };
  const text = words[/** @type {keyof typeof words} */ (state)] ?? state;
  return element("span", { class: `badge ${state === "held" ? "warning" : ""}` }, text);
}

/**
 * @param {Own} own
 * @param {string} path
 */
export function apiAddress(own, path) {
  return `api/contests/${own.contestId}/${path}`;
}
