/** @import { EntryRow, TaskTab } from "report" */
import { element, fill } from "../page/dom.js";
import { plural, showNumber } from "../page/format.js";
import { shape, showScore } from "./charts.js";
import { keptState } from "./reader.js";
import { caseTitle, isPlayable, matchLink } from "./results.js";

const PLOT = { top: 10, side: 340, bottom: 44 };
const TICKS = [0, 0.25, 0.5, 0.75, 1];
/** The most room that one character of a tick takes. */
const DIGIT_WIDTH = 7;
/** How far from a point the pointer still chooses it, in the plot's units. */
const POINT_REACH = 12;

/**
 * The cases on which both entries have a score. Cases that were picked for failing would skew the plot.
 * @param {TaskTab} task
 * @param {EntryRow[]} pair
 */
function pairedScores(task, pair) {
  return task.cases.slice(0, task.leadingCases).flatMap((on, column) => {
    const [a, b] = pair.map((entry) => entry.matches[column]);
    if (!a || !b || [a[0], b[0]].includes("referee-error")) return [];
    const hasFailure = a[0] !== "accepted" || b[0] !== "accepted";
    const plays = pair.every((entry) => isPlayable(task, entry, column));
    // Where lower is better, a failure's 0 would be the best score of all.
    const [x, y] = [a, b].map(([verdict, score]) =>
      task.objective === "min" && verdict !== "accepted" ? Infinity : score,
    );
    return [{ on, x, y, hasFailure, plays }];
  });
}

/**
 * @param {number} top The score at the far end of both axes.
 * @param {EntryRow[]} pair
 * @param {number} tickWidth
 */
function scatterFrame(top, [a, b], tickWidth) {
  const { side } = PLOT;
  const ticks = TICKS.flatMap((share) => [
    shape("path", { class: "axis", d: `M${share * side} 0V${side}M0 ${share * side}H${side}` }),
    shape("text", { x: share * side, y: side + 17 }, showNumber(share * top)),
    shape("text", { x: -8, y: side - share * side + 4, class: "end" }, showNumber(share * top)),
  ]);
  return [
    ...ticks,
    shape("path", { class: "diagonal", d: `M0 ${side}L${side} 0` }),
    shape("text", { x: side / 2, y: side + 37, class: "title" }, `score of ${a.name}`),
    shape(
      "text",
      { transform: `translate(${-tickWidth - 18} ${side / 2}) rotate(-90)`, class: "title" },
      `score of ${b.name}`,
    ),
  ];
}

/**
 * Makes the pointer choose the nearest point, where a browser would take the one that was drawn last.
 * @param {SVGSVGElement} plot
 * @param {{ link: SVGElement, cx: number, cy: number }[]} dots Of those at one spot, the last is chosen.
 */
function chooseNearest(plot, dots) {
  const nearest = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(plot.getScreenCTM()?.inverse());
    let [found, least] = [/** @type {SVGElement | undefined} */ (undefined), POINT_REACH];
    for (const { link, cx, cy } of dots) {
      const distance = Math.hypot(cx - x, cy - y);
      if (distance <= least) [found, least] = [link, distance];
    }
    return found;
  };
  /** @param {SVGElement | undefined} link */
  const mark = (link) => {
    plot.querySelector(".nearest")?.classList.remove("nearest");
    link?.classList.add("nearest");
    // On top, the point also gives its own tooltip, and its own link to a new tab.
    if (link && link !== plot.lastChild) plot.append(link);
  };
  plot.addEventListener("mousemove", (event) => mark(nearest(event)));
  plot.addEventListener("mouseleave", () => mark(undefined));
  plot.addEventListener("click", (event) => {
    const address = nearest(event)?.getAttribute("href");
    if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    location.hash = address;
  });
}

/**
 * @param {TaskTab} task
 * @param {EntryRow[]} pair
 */
function scatterPlot(task, pair) {
  const [a, b] = pair;
  const { top, side, bottom } = PLOT;
  const points = pairedScores(task, pair);
  const scores = points.flatMap(({ x, y }) => [x, y]);
  const usesEdge = scores.includes(Infinity);
  // The far edge is then kept free for the failures.
  const highest = (scores.filter(Number.isFinite).reduce((most, one) => Math.max(most, one), 0) || 1) * (usesEdge ? 1.05 : 1);
  const unit = 10 ** Math.ceil(Math.log10(highest)) / 5;
  const end = Math.ceil(highest / unit) * unit;
  const show = (/** @type {number} */ score) => (score === Infinity ? "failed" : showScore(score));
  // Points with a replay are drawn last, so that no other point covers them.
  points.sort((first, second) => Number(first.plays) - Number(second.plays));
  const dots = points.map(({ on, x, y, hasFailure, plays }) => {
    const [cx, cy] = [Math.min(x / end, 1) * side, side - Math.min(y / end, 1) * side];
    const sign = hasFailure
      ? shape("path", { class: "failed", d: `M${cx - 4} ${cy - 4}l8 8m0 -8l-8 8` })
      : shape("circle", { cx, cy, r: points.length > 300 && !plays ? 2.5 : 4 });
    const words = `${caseTitle(on.name)}: ${a.name} ${show(x)}, ${b.name} ${show(y)}`;
    // The grid reaches the same matches by keyboard, without a tab stop for each.
    const link = shape(
      "a",
      { href: matchLink(task, on, a, b), tabindex: -1, class: plays ? "plays" : "listed" },
      shape("title", {}, words),
      sign,
    );
    return { link, cx, cy };
  });
  const tickWidth = DIGIT_WIDTH * Math.max(...TICKS.map((share) => showNumber(share * end).length));
  const [left, right] = [tickWidth + 32, tickWidth / 2 + 6];
  const viewBox = `${-left} ${-top} ${left + side + right} ${top + side + bottom}`;
  const prefersLess = task.objective === "min";
  const [more, wins] = prefersLess ? ["does better", "above"] : ["scores more", "below"];
  const [ofA, ofB] = (prefersLess ? [-1, 1] : [1, -1]).map(
    (sign) => points.filter(({ x, y }) => sign * x > sign * y).length,
  );
  const among = task.leadingCases < task.caseCount && task.cases[0].number === 1 ? "the first " : "";
  const caption =
    `Of ${among}${plural(points.length, "case")}, ${a.name} ${more} on ${showNumber(ofA)} ` +
    `(${wins} the diagonal) and ${b.name} on ${showNumber(ofB)}. A cross is a case that either failed. ` +
    (usesEdge ? "A failure is drawn at the far edge. " : "") +
    (points.every(({ plays }) => plays)
      ? "Choose a point to play both side by side."
      : "Choose a solid point to play both side by side; a faint one has only their results.");
  const plot = shape(
    "svg",
    { class: "scatter", viewBox, "aria-label": "Paired scores" },
    ...scatterFrame(end, pair, tickWidth),
    ...dots.map(({ link }) => link),
  );
  chooseNearest(/** @type {SVGSVGElement} */ (plot), dots);
  return [plot, element("figcaption", { class: "muted" }, caption)];
}

/**
 * Two entries' scores against each other, a point for each case.
 * @param {TaskTab} task
 */
export function scatterFigure(task) {
  const figure = element("figure");
  const kept = keptState(`scatter ${task.name}`, task.entries.map(({ name }) => name));
  const choices = ["Across", "Up"].map((label, axis) => {
    const options = task.entries.map(({ name }) =>
      element("option", { selected: name === kept[axis] }, name),
    );
    const select = element("select", {}, ...options);
    select.addEventListener("change", () => {
      kept[axis] = task.entries[select.selectedIndex].name;
      draw();
    });
    return { select, node: element("label", {}, `${label} `, select) };
  });
  function draw() {
    fill(
      figure,
      ...scatterPlot(
        task,
        choices.map(({ select }) => task.entries[select.selectedIndex]),
      ),
    );
  }
  draw();
  const chooser =
    task.entries.length > 2 && element("div", { class: "row" }, ...choices.map(({ node }) => node));
  return element("div", { class: "stack" }, chooser, figure);
}
