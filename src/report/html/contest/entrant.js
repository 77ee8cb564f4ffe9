/** @import { EntryRow, Overall, TaskTab } from "report" */
/** @import { Column } from "./sheet.js" */
import { element, figures } from "../page/dom.js";
import { showNumber } from "../page/format.js";
import { card } from "./overview.js";
import { contest, taskLink, tasks } from "./results.js";
import { Sheet } from "./sheet.js";
import { failureCell, notesOf, rankBadge, showPoints, showTaskScore } from "./standings.js";

/** @type {Column<{ task: TaskTab, entry: EntryRow | undefined }>[]} */
const ENTRANT_COLUMNS = [
  {
    label: "Task",
    kind: "name",
    identify: ({ task }) => task.name,
    cell: ({ task, entry }) =>
      element(
        "span",
        {},
        element("a", { href: taskLink(task) }, task.name),
        ...(entry ? notesOf(entry) : ["nothing handed in"]).map((note) =>
          element("small", { class: "note" }, note),
        ),
      ),
  },
  { label: "Points", kind: "number", cell: ({ entry }) => element("b", {}, showPoints(entry?.points ?? 0)) },
  { label: "Rank", cell: ({ entry }) => rankBadge(entry?.rank ?? null) },
  { label: "Score", kind: "number", cell: ({ task, entry }) => showTaskScore(task, entry?.score) },
  {
    label: "Best score",
    kind: "number",
    cell: ({ task }) => showTaskScore(task, task.bestScore),
  },
  { label: "Weight", kind: "number", cell: ({ task }) => showNumber(task.weight) },
  { label: "Points are", cell: ({ task }) => task.pointsWords },
  { label: "First failure", cell: ({ task, entry }) => entry && failureCell(task, entry) },
];

/**
 * How one entrant's points add up.
 * @param {Overall} entrant
 */
export function entrantCard({ name, rank, points }) {
  const rows = tasks.map((task) => ({ task, entry: task.entries.find((each) => each.name === name) }));
  const total = figures([
    [contest.isProvisional ? "provisional rank" : "rank", String(rank ?? "–")],
    ["points", showPoints(points)],
  ]);
  return card(name, total, new Sheet(`Tasks of ${name}`, ENTRANT_COLUMNS, rows).root);
}
