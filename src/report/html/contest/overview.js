/** @import { Child } from "../page/dom.js" */
/** @import { Breakdown, CrossTable, TaskTab } from "report" */
/** @import { Column } from "./sheet.js" */
import { button, element } from "../page/dom.js";
import { plural, showNumber } from "../page/format.js";
import { intervalChart, showScore } from "./charts.js";
import { Grid } from "./grid.js";
import { turnToCase } from "./live.js";
import { contest, isLive, isLowerBetter, tasks } from "./results.js";
import { scatterFigure } from "./scatter.js";
import { applySearch } from "./search.js";
import { Sheet } from "./sheet.js";
import { overallSheet, standingsSheet } from "./standings.js";
import { crossSheet, ratingsSheet } from "./tournament.js";
import { versionFigures } from "./versions.js";

/**
 * @param {string} title
 * @param {Child} aside
 * @param {Child[]} contents
 */
export function card(title, aside, ...contents) {
  const heading = element("div", { class: "row spread" }, element("h2", {}, title), aside);
  return element("section", { class: "card stack", "data-place": title }, heading, ...contents);
}

/** @param {TaskTab} task */
function comparisonList({ comparisons, objective }) {
  const reach = Math.max(...comparisons.flatMap(({ interval }) => interval.map(Math.abs)));
  const items = comparisons.map(({ a, b, words, difference, isRelative, interval }) => {
    const lead = `lead of ${a} over ${b}${isRelative ? " in relative score" : ""}`;
    const label = `${isRelative || objective === "min" ? lead : `${a} − ${b}`} = `;
    const figure = element("span", {}, label, element("b", {}, showScore(difference)));
    const chart = intervalChart(difference, interval, [-reach, reach]);
    return element(
      "li",
      {},
      element("p", {}, words),
      element("div", { class: "row spread" }, figure, chart),
    );
  });
  return element("ul", { class: "comparisons" }, ...items);
}

/**
 * @param {TaskTab} task
 * @param {Breakdown} breakdown
 */
function breakdownCard(task, { property, kinds }) {
  /** @type {Column<Breakdown["kinds"][number]>[]} */
  const columns = [
    { label: property, kind: "name", cell: ({ value }) => value, key: ({ value }) => value },
    {
      label: "Cases",
      kind: "number",
      cell: ({ cases }) => showNumber(cases),
      key: ({ cases }) => cases,
    },
  ];
  for (const { name } of task.entries) {
    const index = kinds[0]?.programs.findIndex((program) => program.name === name);
    columns.push({
      label: name,
      kind: "number",
      cell: ({ programs: { [index]: own } }) => {
        const interval = element("small", { class: "muted" }, own.score_interval.map(showScore).join(" to "));
        return element("span", {}, showScore(own.score), interval);
      },
      key: ({ programs }) => programs[index].score,
      falls: !isLowerBetter(task),
    });
  }
  const title = `Mean score by ${property}`;
  return card(title, null, new Sheet(title, columns, kinds).root);
}

/** @param {TaskTab} task */
function leftOutNotice({ cases, caseCount, leadingCases }) {
  const later = cases.length - leadingCases;
  const words =
    `This page holds the first ${showNumber(leadingCases)} of ${plural(caseCount, "case")}` +
    `${later > 0 ? `, and ${plural(later, "later one")} with a failure or an entry’s worst score` : ""}. ` +
    "The standings count them all, and referee report --format csv lists every match.";
  return cases.length < caseCount && element("p", { class: "notice" }, words);
}

/**
 * Moves a served grid to other cases, if the task has more than it holds at once.
 * @param {TaskTab} task
 */
function windowChooser(task) {
  if (task.cases.length >= task.caseCount) return null;
  const [first, last] = [task.cases[0].number, task.cases[task.cases.length - 1].number];
  const box = element("input", { type: "number", min: 1, max: task.caseCount, value: first });
  box.addEventListener("change", () => turnToCase(task, Math.max(1, Math.round(box.valueAsNumber) || 1)));
  return element(
    "span",
    { class: "row window" },
    button({ disabled: first === 1 }, () => turnToCase(task, first - 1), "Previous batch"),
    element("label", {}, "Cases ", box, ` to ${showNumber(last)} of ${showNumber(task.caseCount)}`),
    button({ disabled: last === task.caseCount }, () => turnToCase(task, last + 1), "Next batch"),
  );
}

const CELL_WORDS = "Each cell is an entry’s mean score on a case, and opens its worst match there.";

/**
 * @param {TaskTab} task
 * @param {CrossTable} tournament
 */
function tournamentCards(task, tournament) {
  const sheets = [ratingsSheet(tournament), crossSheet(task, tournament)];
  const place = tasks.length > 1 ? ` in ${task.name}` : "";
  const whom = tournament.rivals.length < task.entryCount ? "the best" : "each rival";
  const legend = `wins–draws–losses against ${whom}; choose one for its matches`;
  const remarks = tournament.remarks.map((remark) => element("p", { class: "muted" }, remark));
  const cards = [
    card(`Ratings${place}`, null, sheets[0].root, ...remarks),
    card(`Cross table${place}`, element("span", { class: "muted" }, legend), sheets[1].root),
  ];
  return { cards, search: () => sheets.forEach(applySearch) };
}

/** @param {TaskTab} task */
export function taskOverview(task) {
  const [sheet, grid] = [standingsSheet(task), new Grid(task)];
  sheet.onChange = (rows) => grid.showEntries(rows.filter(({ matches }) => matches.length > 0));
  if (sheet.order.by) applySearch(sheet);
  const spreads = contest.isBench
    ? " Where a cell has two figures, they are the median and the 95th percentile."
    : "";
  const points =
    contest.overall.length > 0
      ? ` Its weight is ${showNumber(task.weight)}, and points are ${task.pointsWords}.`
      : "";
  const about = `${task.game}, ${plural(task.caseCount, "case")}. The score is ${task.scoreWords}.${points}${spreads}`;
  const confidence = element("span", { class: "muted" }, "95% confidence in all together");
  const findings = [
    ...(task.comparisons.length > 0
      ? [card("Comparisons", confidence, comparisonList(task))]
      : []),
    ...task.breakdowns.map((breakdown) => breakdownCard(task, breakdown)),
  ];
  const pairs = element(
    "div",
    { class: "halves" },
    findings.length > 0 && element("div", { class: "stack findings" }, ...findings),
    task.versions.length > 0 && card("Versions", null, ...versionFigures(task)),
    contest.isBench && !task.tournament && task.entries.length > 1 && card("Case by case", null, scatterFigure(task)),
  );
  const rivalry = task.tournament && tournamentCards(task, task.tournament);
  const root = element(
    "div",
    { class: "stack", "data-place": `task ${task.name}` },
    card(
      contest.isBench ? "Programs" : "Standings",
      null,
      element("p", { class: "muted" }, about),
      sheet.root,
    ),
    ...(rivalry?.cards ?? []),
    pairs.hasChildNodes() && pairs,
    card(
      "Matches",
      isLive && windowChooser(task),
      task.tournament && element("p", { class: "muted" }, CELL_WORDS),
      !isLive && leftOutNotice(task),
      grid.root,
    ),
  );
  const search = () => {
    applySearch(sheet);
    rivalry?.search();
  };
  return { root, search };
}

export function overallOverview() {
  const sheet = overallSheet();
  const about = contest.overall.some(({ solved }) => solved !== null)
    ? "Entrants rank by tasks solved, then by the minutes of penalty, then by their last solving minute."
    : "A task gives up to 1,000 points, times its weight. A missing or unranked entry gets none. " +
      "Choose a name to see how its points add up.";
  const root = card("Overall standings", null, element("p", { class: "muted" }, about), sheet.root);
  return { root, search: () => applySearch(sheet) };
}
