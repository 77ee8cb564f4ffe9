/** @import { CrossRow, CrossTable, TaskTab } from "report" */
/** @import { Column } from "./sheet.js" */
import { element } from "../page/dom.js";
import { showNumber } from "../page/format.js";
import { intervalChart } from "./charts.js";
import { pairLink } from "./results.js";
import { Sheet } from "./sheet.js";

/** @param {number | null} elo */
function showElo(elo) {
  if (elo === null) return "–";
  const whole = Math.round(elo);
  return `${whole > 0 ? "+" : whole < 0 ? "−" : ""}${Math.abs(whole)}`;
}

/** @type {Column<CrossRow>} */
const NAME = { label: "Entry", kind: "name", cell: ({ name }) => name, key: ({ name }) => name };

/** @param {CrossTable} tournament */
export function ratingsSheet({ rows }) {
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
  return new Sheet("Ratings", columns, rows);
}

/**
 * Each entry's results against each rival, which lead to their matches.
 * @param {TaskTab} task
 * @param {CrossTable} tournament
 */
export function crossSheet(task, { rows, rivals }) {
  const columns = rivals.map(
    /** @returns {Column<CrossRow>} */
    (label, index) => ({
      label,
      kind: "number",
      cell: ({ name, against }) => {
        const tally = against[index];
        if (!tally) return null;
        const [wins, draws, losses] = tally;
        const attributes = {
          class: `badge ${wins > losses ? "good" : wins < losses ? "bad" : ""}`,
          href: pairLink(task, name, label),
          title: `The matches of ${name} against ${label}`,
          // A row is one tab stop, since the list that it opens has a choice of rivals.
          tabindex: against.findIndex(Boolean) !== index && -1,
        };
        return element("a", attributes, `${wins}–${draws}–${losses}`);
      },
    }),
  );
  return new Sheet("Cross table", [NAME, ...columns], rows);
}
