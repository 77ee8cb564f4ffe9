/** @import { Cells, Replay } from "report" */
import { element } from "../page/dom.js";
import { drawingFigure, fileList } from "./files.js";

/**
 * Puts a cell in the middle of its scrolling box, once the box is on the page.
 * @param {HTMLElement} box
 * @param {HTMLElement} cell
 */
function centreWhenShown(box, cell) {
  const observer = new ResizeObserver(() => {
    if (box.clientWidth === 0) return;
    const [outer, inner] = [box, cell].map((node) => node.getBoundingClientRect());
    const [across, down] = [inner.left - outer.left, inner.top - outer.top];
    box.scrollBy(across - outer.width / 2, down - outer.height / 2);
    observer.disconnect();
  });
  observer.observe(box);
}

/** @param {Cells} cells */
function cellTable({ title, rows, offending, named, given, changed, focus }) {
  /** @type {(scope: "row" | "col", index: number) => HTMLElement} */
  const label = (scope, index) => element("th", { scope }, String(index + 1));
  const marked = Object.entries({ given, offending, named, changed }).map(([kind, cells]) => ({
    kind,
    places: new Set(cells.map(String)),
  }));
  const lines = rows.map((texts, row) => {
    const cells = texts.map((text, column) => {
      const kinds = marked.flatMap(({ kind, places }) => (places.has(`${row},${column}`) ? kind : []));
      const place = [`row ${row + 1}, column ${column + 1}`, ...kinds].join(", ");
      return element("td", { class: kinds.join(" "), title: place }, text);
    });
    return element("tr", {}, label("row", row), ...cells);
  });
  const columns = Math.max(0, ...rows.map((texts) => texts.length));
  const numbers = Array.from({ length: columns }, (_, column) => label("col", column));
  const heading = element("tr", {}, element("th", { scope: "col" }), ...numbers);
  const isLarge = Math.max(rows.length, columns) > 12;
  const table = element("table", { class: isLarge ? "cells small" : "cells" }, heading, ...lines);
  const box = element("div", { class: "scrolls", tabindex: isLarge && 0 }, table);
  const cell = focus && lines[focus[0]]?.children[focus[1] + 1];
  if (cell instanceof HTMLElement) centreWhenShown(box, cell);
  // Large tables stand one below the other, and the one with the fault must not be out of sight.
  const kind = isLarge && focus ? "urgent" : "";
  return element("figure", { class: kind }, element("h3", {}, title), box);
}

/**
 * @param {string} title
 * @param {string | null} text
 */
function textFigure(title, text) {
  return !!text && element("figure", {}, element("h3", {}, title), element("pre", { tabindex: 0 }, text));
}

/**
 * What stands in for a map: a judge's pictures, and a puzzle's tables or the case as text.
 * @param {Replay} replay
 * @param {HTMLElement | undefined} picture
 */
export function caseCard(replay, picture) {
  const { tables, caseText, expected, files } = replay;
  const hasPasses = replay.passes.length > 0;
  /** @type {(kind: "given" | "offending" | "named" | "changed", words: string) => HTMLElement | false} */
  const key = (kind, words) =>
    tables.some((table) => table[kind].length > 0) &&
    element("span", {}, element("i", { class: kind }), words);
  const shown = element(
    "div",
    { class: "tables" },
    picture,
    drawingFigure(replay),
    ...tables.map(cellTable),
    textFigure("Case", caseText === "" && !picture ? "(empty)" : caseText),
    // The judge is given this file in every pass, so it need not be the answer to any one of them.
    textFigure(hasPasses ? "The judge’s answer file" : "Expected answer", expected),
    fileList(files),
  );
  const keys = [
    key("given", "from the case"),
    key("changed", "of the case, but not kept"),
    key("offending", "breaks a rule"),
    key("named", "named in the verdict"),
  ];
  return element("div", { class: "card stage" }, shown, element("p", { class: "key" }, ...keys));
}
