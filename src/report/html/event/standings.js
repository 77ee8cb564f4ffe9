/** @import { Own, Table, TableCell, TableRow, TableTask } from "report" */
/** @import { Screen } from "./parts.js" */
import { element, setText } from "../page/dom.js";
import { plural, showFixed, showNumber } from "../page/format.js";
import { linkTo, refill } from "./parts.js";

/**
 * The large and the small line of a cell, and its colour.
 * @param {TableCell} cell
 * @param {TableTask} task
 * @param {boolean} isIcpc
 * @returns {[string, string, string]}
 */
function cellLines({ tries, points, score, elo, tally }, task, isIcpc) {
  const judged = tries.judged > 0 ? plural(tries.judged, "try", "tries") : "";
  const pending = tries.pending > 0 ? `${tries.pending} pending` : "";
  const withPending = (/** @type {string} */ words) => [words, pending].filter(Boolean).join(" + ");
  if (isIcpc && tries.solved) return [`✓ ${tries.minute}`, judged, "good"];
  if (isIcpc) return [pending ? "?" : judged && "✕", withPending(judged), pending ? "warning" : judged && "bad"];
  if (task.hasRivals && elo !== null && tally) {
    return [`Elo ${showFixed(elo, 0)}`, withPending(`${showFixed(points, 1)} points, ${tally.join("–")}`), pending && "warning"];
  }
  if (!judged) return [pending && "?", pending, pending && "warning"];
  const words = score === null ? judged : `score ${showNumber(score)}, ${judged}`;
  return [showFixed(points, 1), withPending(words), pending ? "warning" : tries.solved ? "good" : ""];
}

/**
 * @param {TableRow} row
 * @param {Table} table
 * @param {Own} own
 */
function standingsRow(row, table, own) {
  const isIcpc = own.ranking === "icpc";
  const totals = isIcpc ? [String(row.solved), String(row.penalty)] : [showFixed(row.points, 1)];
  const cells = row.cells.map((cell, at) => {
    const [large, small, tone] = cellLines(cell, table.tasks[at], isIcpc);
    const id = own.role === "host" || row.team === own.team ? cell.tries.submission : null;
    const top = id === null ? element("b", {}, large) : element("a", { href: linkTo({ submission: id }), "data-key": id }, large);
    return element("td", { class: `task ${tone}` }, top, element("small", {}, small));
  });
  return element(
    "tr",
    { class: row.team === own.team ? "own" : undefined, "data-team": row.team },
    element("td", { class: "rank" }, table.tasks.length > 0 ? String(row.rank) : ""),
    // No username has a dot, but the ids of the contest file's own entries do.
    element("th", { scope: "row" }, row.name, row.team.includes(".") && element("small", { class: "muted" }, " (the host's)")),
    ...(table.tasks.length > 0 ? totals : []).map((total) => element("td", { class: "total" }, total)),
    ...cells,
  );
}

/**
 * @param {Table} table
 * @param {Own} own
 * @param {boolean} isFrozen
 */
function standingsNote(table, own, isFrozen) {
  if (own.clock.phase === "before") return "The event has not started.";
  if (isFrozen && own.role === "host") return "This is the whole table. Everyone else sees it frozen.";
  if (isFrozen) return "The table is frozen. Submissions since then show as pending.";
  if (table.isProvisional) return "Results are still coming in.";
  return own.clock.phase === "ended" ? "These standings are final." : "";
}

/**
 * @param {(own: Own) => boolean} isFrozen
 * @returns {Screen}
 */
export function standingsScreen(isFrozen) {
  const [note, holder] = [element("p", { class: "muted standings-note" }), element("div", { class: "scrolls" })];
  /** @type {Map<string, string>} */
  let earlier = new Map();
  return {
    root: element("section", { class: "card stack" }, note, holder),
    update({ own, table }) {
      setText(note, standingsNote(table, own, isFrozen(own)));
      refill(holder, [table, own.ranking], () => {
        if (table.rows.length === 0) return [element("p", {}, "Nobody is invited yet.")];
        const totals = table.tasks.length === 0 ? [] : own.ranking === "icpc" ? ["solved", "penalty"] : ["points"];
        const tasks = table.tasks.map((task) => element("th", { scope: "col", class: "task" }, element("b", {}, task.label), element("small", {}, task.name)));
        const head = element("tr", {}, ...["rank", "entrant", ...totals].map((name) => element("th", { scope: "col" }, name)), ...tasks);
        const present = new Map(table.rows.map((row) => [row.team, JSON.stringify(row.cells.map((cell) => cell.tries))]));
        const rows = table.rows.map((row) => standingsRow(row, table, own));
        const changed = rows.filter((_, at) => earlier.size > 0 && earlier.get(table.rows[at].team) !== present.get(table.rows[at].team));
        changed.forEach((row) => row.classList.add("changed"));
        // During a thaw the room watches this page, so it follows the row that was revealed.
        if (own.clock.phase === "ended" && own.role === "public" && changed.length === 1) {
          requestAnimationFrame(() => changed[0].scrollIntoView({ block: "center", behavior: "smooth" }));
        }
        earlier = present;
        const legend = own.ranking === "icpc" ? "✓ gives the minute in which a task was solved." : table.tasks.some((task) => task.hasRivals) && "A bot's results are its wins–draws–losses.";
        return [
          element("table", { class: "list event-table" }, element("thead", {}, head), element("tbody", {}, ...rows)),
          table.tasks.length > 0 && legend && element("small", { class: "muted" }, legend),
        ];
      });
    },
  };
}
