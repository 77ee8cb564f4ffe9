import { element } from "./dom.js";

const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/**
 * So many decimals, rounded as the terminal rounds them: an exact half goes to the even digit.
 * @param {number} value
 * @param {number} decimals
 */
export function showFixed(value, decimals) {
  const isHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const roundsDown = isHalf && Math.floor(Math.abs(value) * 10 ** decimals) % 2 === 0;
  const exact = roundsDown ? value - Math.sign(value) * 0.25 * 10 ** -decimals : value;
  return exact.toFixed(decimals).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** @param {number} value */
export function showNumber(value) {
  return showFixed(value, 3).replace(/\.?0+$/, "");
}

/**
 * @param {number} count
 * @param {string} one
 */
export function plural(count, one, many = `${one}s`) {
  return `${showNumber(count)} ${count === 1 ? one : many}`;
}

/** @param {number} microseconds */
export function showTime(microseconds) {
  if (microseconds < 1e3) return `${Math.round(microseconds)} µs`;
  if (microseconds < 999_500) return `${ROUNDED.format(microseconds / 1e3)} ms`;
  return `${ROUNDED.format(microseconds / 1e6)} s`;
}

/** @param {number} bytes */
export function showMemory(bytes) {
  return `${ROUNDED.format(bytes / 2 ** 20)} MiB`;
}

/**
 * The class that colours a verdict.
 * @param {string} verdict
 */
export function toneOf(verdict) {
  if (verdict === "accepted") return "good";
  return ["referee-error", "missing"].includes(verdict) ? "warning" : "bad";
}

/** @param {string} verdict */
export function verdictBadge(verdict) {
  const tone = toneOf(verdict);
  const sign = { good: "✓", warning: "!", bad: "✕" }[tone];
  return element("span", { class: `badge ${tone}` }, `${sign} ${verdict}`);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * The name of a seat's colour in the style sheet.
 * @param {number} seat From 0.
 */
export function seatColour(seat) {
  return `seat-${(seat % 8) + 1}`;
}
