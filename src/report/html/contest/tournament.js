/** @import { CrossRow, CrossTable } from "report" */
/** @import { Column } from "./sheet.js" */
import { element } from "../page/dom.js";
import { showNumber } from "../page/format.js";
import { intervalChart } from "./charts.js";
import { Sheet } from "./sheet.js";

/** @param {number | null} elo */
function showElo(elo) {
  if (elo === null) return "–";
  const whole = Math.round(elo);
  return `${whole > 0 ? "+" : whole < 0 ? "−" : ""}${Math.abs(whole)}`;
}

/** @type {Column<CrossRow>} */
const NAME = { label: "Entry", kind: "name", cell: ({ name }) => name, key: ({ name }) => name };

/**
 * The ratings, and what is to be said about them.
 * @param {CrossTable} tournament
 */
export function ratings({ rows, remarks }) {
  const ends = rows.flatMap(({ elo, interval }) => interval ?? [elo ?? 0]);
  const reach = ends.reduce((most, end) => Math.max(most, Math.abs(end)), 1);
  /** @type {(label: string, index: number) => Column<CrossRow>} */
  const count = (label, index) => ({
    label,
    kind: "number",
    cell: ({ tally }) => showNumber(tally[index]),
    key: ({ tally }) => tally[index],
    falls: true,
  });
  /** @type {(Column<CrossRow> | false)[]} */
  const columns = [
    NAME,
    rows.some(({ group }) => group !== null) && {
      label: "Group",
      kind: "number",
      cell: ({ group }) => group !== null && String(group),
      key: ({ group }) => group,
    },
    {
      label: "Elo",
      kind: "number",
      cell: ({ elo }) => element("b", {}, showElo(elo)),
      key: ({ elo }) => elo,
      falls: true,
    },
    {
      label: "95% interval",
      cell: ({ elo, interval }) =>
        elo !== null && interval && intervalChart(elo, interval, [-reach, reach], showElo),
    },
    ...["Wins", "Draws", "Losses"].map(count),
  ];
  const said = remarks.map((remark) => element("p", { class: "muted" }, remark));
  return [new Sheet("Ratings", columns, rows).root, ...said];
}

/** @param {[number, number, number]} tally */
function resultCell([wins, draws, losses]) {
  const tone = wins > losses ? "good" : wins < losses ? "bad" : "";
  return element("span", { class: `badge ${tone}` }, `${wins}–${draws}–${losses}`);
}

/**
 * Each entry's results against each rival.
 * @param {CrossTable} tournament
 */
export function crossTable({ rows, rivals }) {
  const columns = rivals.map(
    /** @returns {Column<CrossRow>} */
    (label, index) => ({
      label,
      kind: "number",
      cell: ({ against }) => {
        const tally = against[index];
        return tally && resultCell(tally);
      },
    }),
  );
  return new Sheet("Cross table", [NAME, ...columns], rows).root;
}
