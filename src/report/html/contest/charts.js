/** @import { Attributes, Child } from "../page/dom.js" */
import { element, withContents } from "../page/dom.js";
import { clamp, plural, showFixed, showNumber } from "../page/format.js";

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function shape(tag, attributes, ...children) {
  return withContents(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Decimals that line up in a column.
 * @param {number | null} score Null for an interval's end that has no limit.
 */
export function showScore(score) {
  if (score === null) return "∞";
  return Math.abs(score) < 10_000 ? showFixed(score, 3) : Math.round(score).toLocaleString("en");
}

/**
 * A value as a dot and its interval as a line, on a scale that a whole column shares.
 * @param {number} value
 * @param {[number, number | null]} interval
 * @param {[number, number]} scale
 */
export function intervalChart(value, [low, high], [least, most], show = showScore) {
  const xOf = (/** @type {number} */ at) =>
    5 + 130 * clamp((at - least) / (most - least || 1), 0, 1);
  const chart = shape(
    "svg",
    { class: "interval", viewBox: "0 0 140 16", "aria-hidden": true },
    shape("path", { class: "axis", d: `M5 8H135M${xOf(0)} 1v14` }),
    shape("path", { class: "span", d: `M${xOf(low)} 8H${xOf(high ?? most)}` }),
    shape("circle", { cx: xOf(value), cy: 8, r: 3.5 }),
  );
  const words = element("span", { class: "muted" }, `${show(low)} to ${show(high)}`);
  return element("span", { class: "charted" }, chart, words);
}

/**
 * @param {number[]} counts
 * @param {number} topScore
 */
export function histogramChart(counts, topScore) {
  const tallest = Math.max(1, ...counts);
  const edge = (/** @type {number} */ bar) => showNumber((bar * topScore) / counts.length);
  const bars = counts.flatMap((count, bar) => {
    const height = Math.max(1.5, (21 * count) / tallest);
    const words = `${plural(count, "match", "matches")} from ${edge(bar)} to ${edge(bar + 1)}`;
    const box = { x: bar * 5, y: 21 - height, width: 4.2, height };
    return count > 0 ? [{ words, node: shape("rect", box, shape("title", {}, words)) }] : [];
  });
  const label = bars.map(({ words }) => words).join(", ");
  return shape(
    "svg",
    {
      class: "histogram",
      viewBox: `0 0 ${counts.length * 5} 22`,
      role: "img",
      "aria-label": label,
    },
    shape("path", { class: "axis", d: `M0 21.5h${counts.length * 5}` }),
    ...bars.map(({ node }) => node),
  );
}

/**
 * A number, after a bar that shows it as a share of the largest.
 * @param {number} share
 * @param {string} words
 */
export function barChart(share, words) {
  const bar = element("i", { style: `width: ${clamp(share, 0, 1) * 100}%` });
  return element(
    "span",
    { class: "charted" },
    element("span", { class: "bar" }, bar),
    element("b", {}, words),
  );
}
