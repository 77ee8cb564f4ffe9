/** @import { Cells, Replay } from "./types.js" */
import { element } from "../page/dom.js";

/** @param {Cells} cells */
function cellTable({ title, rows, offending, given }) {
  const [wrong, fixed] = [offending, given].map((cells) => new Set(cells.map(String)));
  const lines = rows.map((texts, row) => {
    const cells = texts.map((text, column) => {
      const [isWrong, isGiven] = [wrong, fixed].map((set) => set.has(`${row},${column}`));
      const kinds = [isGiven && "given", isWrong && "offending"].filter(Boolean);
      const place = [`row ${row + 1}, column ${column + 1}`, ...kinds].join(", ");
      return element("td", { class: kinds.join(" "), title: place }, text);
    });
    return element("tr", {}, ...cells);
  });
  const isLarge = rows.length > 12 || rows.some((texts) => texts.length > 12);
  const table = element("table", { class: isLarge ? "cells small" : "cells" }, ...lines);
  return element("figure", {}, element("h3", {}, title), element("div", {}, table));
}

/**
 * @param {string} title
 * @param {string | null} text
 */
function textFigure(title, text) {
  return !!text && element("figure", {}, element("h3", {}, title), element("pre", {}, text));
}

/**
 * What stands in for a map: a puzzle's tables, or the case as text.
 * @param {Replay} replay
 */
export function caseCard({ tables, caseText, expected }) {
  /** @type {(kind: "given" | "offending", words: string) => HTMLElement | false} */
  const key = (kind, words) =>
    tables.some((table) => table[kind].length > 0) &&
    element("span", {}, element("i", { class: kind }), words);
  const shown = element(
    "div",
    { class: "tables" },
    ...tables.map(cellTable),
    textFigure("Case", caseText === "" ? "(empty)" : caseText),
    textFigure("Expected answer", expected),
  );
  const keys = [key("given", "from the case"), key("offending", "breaks a rule")];
  return element("div", { class: "card stage" }, shown, element("p", { class: "key" }, ...keys));
}
