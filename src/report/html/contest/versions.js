/** @import { TaskTab, VersionPoint } from "report" */
import { element } from "../page/dom.js";
import { showNumber } from "../page/format.js";
import { shape, showScore } from "./charts.js";

const VERSION_PLOT = { width: 400, height: 150, left: 76, top: 12, right: 18, bottom: 28 };
const MOST_VERSION_LABELS = 10;

/**
 * One program's score or rating, with a point for each version.
 * @param {VersionPoint[]} points Oldest first.
 * @param {string} measure
 * @param {(value: number) => string} show
 */
function versionFigure(points, measure, show) {
  const { width, height, left, top, right, bottom } = VERSION_PLOT;
  const values = points.map(({ value }) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const xOf = (/** @type {number} */ index) => (width * index) / (points.length - 1);
  // A difference too small to show in the labels must not fill the chart's height.
  const isFlat = show(most) === show(least);
  const yOf = (/** @type {number} */ value) =>
    isFlat ? height / 2 : (height * (most - value)) / (most - least);
  const levels = (isFlat ? [least] : [least, (least + most) / 2, most]).flatMap((level) => [
    shape("path", { class: "axis", d: `M0 ${yOf(level)}H${width}` }),
    shape("text", { x: -10, y: yOf(level) + 4, class: "end" }, show(level)),
  ]);
  const stride = Math.ceil(points.length / MOST_VERSION_LABELS);
  const words = points.map(({ number, note, value }) => `v${number}${note ? ` (${note})` : ""}: ${show(value)}`);
  const marks = points.flatMap(({ number, value }, index) => [
    shape("circle", { cx: xOf(index), cy: yOf(value), r: 4 }, shape("title", {}, words[index])),
    (points.length - 1 - index) % stride === 0 && shape("text", { x: xOf(index), y: height + 20 }, `v${number}`),
  ]);
  const trend = `M${values.map((value, index) => `${xOf(index)} ${yOf(value)}`).join("L")}`;
  const viewBox = `${-left} ${-top} ${left + width + right} ${top + height + bottom}`;
  return element(
    "figure",
    {},
    shape(
      "svg",
      { class: "scatter versions", viewBox, role: "img", "aria-label": words.join(", ") },
      ...levels,
      shape("path", { class: "trend", d: trend }),
      ...marks,
    ),
    element("figcaption", { class: "muted" }, `The ${measure} of ${points[0].name} over its versions.`),
  );
}

/** @param {TaskTab} task */
export function versionFigures({ versions, tournament }) {
  const showRating = (/** @type {number} */ elo) => showNumber(Math.round(elo));
  return [...new Set(versions.map(({ name }) => name))].map((program) => {
    const points = versions.filter(({ name }) => name === program);
    return tournament ? versionFigure(points, "rating", showRating) : versionFigure(points, "score", showScore);
  });
}
