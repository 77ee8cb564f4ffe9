/** @import { Column, Entrant, Entry, Figure, Remark, Task } from "./types.js" */
import { element } from "../page/dom.js";
import { showFixed, showMemory, showNumber, showTime, verdictBadge } from "../page/format.js";
import { barChart, histogramChart, intervalChart, showScore } from "./charts.js";
import { caseTitle, contest, entrantLink, isLive, matchLink, tasks } from "./results.js";
import { Sheet } from "./sheet.js";

/**
 * A provisional rank gets no medal.
 * @param {number | null} rank
 */
export function rankBadge(rank) {
  if (rank === null) return element("span", { class: "rank" }, "–");
  return contest.isProvisional
    ? element("span", { class: "rank muted", title: "provisional" }, `${rank}?`)
    : element("span", { class: "rank", "data-rank": rank }, String(rank));
}

/** @param {number} points */
export function showPoints(points) {
  return showFixed(points, 1);
}

/**
 * @param {Task} task
 * @param {number | null | undefined} score
 */
export function showTaskScore({ scoring }, score) {
  if (score === null || score === undefined) return "–";
  return scoring === "golf" ? showNumber(score) : showScore(score);
}

/**
 * A name, which leads to the entrant's tasks if there are several.
 * @param {{ name: string, notes: string[] }} row
 */
function nameCell({ name, notes }) {
  return element(
    "span",
    {},
    contest.overall.length > 0 ? element("a", { href: entrantLink(name) }, name) : name,
    ...notes.map((note) => element("small", { class: "note" }, note)),
  );
}

/** @type {Column<{ rank: number | null }>} */
const RANK = {
  label: "Rank",
  cell: ({ rank }) => rankBadge(rank),
  key: ({ rank }) => rank,
};

/** @param {Figure} figure */
function figureCell({ value, p95, unit }) {
  const milliseconds = (/** @type {number} */ time) => showTime(1000 * time);
  const show = { count: showNumber, milliseconds, bytes: showMemory }[unit];
  const tail = p95 !== null && element("small", { class: "muted" }, show(p95));
  return value === null ? "–" : element("span", {}, show(value), tail);
}

/**
 * A case's name, as a link to the match if the page lists it.
 * @param {Task} task
 * @param {Entry} entry
 * @param {Remark} remark
 * @param {string} label
 */
function remarkLink(task, entry, remark, label) {
  const isListed = isLive || task.cases.some(({ number }) => number === remark.case.number);
  return element(
    "a",
    { href: isListed && matchLink(task, remark.case, entry), title: remark.message },
    label,
  );
}

/**
 * @param {Task} task
 * @param {Entry} entry
 */
export function failureCell(task, entry) {
  if (!entry.failure) return null;
  const { case: on, message } = entry.failure;
  const link = remarkLink(task, entry, entry.failure, caseTitle(on.name));
  return element("span", { class: "failure", title: message }, link, message && `: ${message}`);
}

/**
 * @param {Task} task
 * @param {Entry} entry
 */
function worstCell(task, entry) {
  const links = entry.worst.map((remark) => remarkLink(task, entry, remark, remark.case.name));
  return element(
    "span",
    { class: "worst" },
    ...links.flatMap((link, index) => [index > 0 && ", ", link]),
  );
}

/**
 * Rows for those who handed in nothing, so that they too find their name.
 * @param {Task} task
 * @returns {Entry[]}
 */
function missingRows({ missing, entries: [some] }) {
  return missing.map((name) => ({
    ...{ name, rank: null, score: null, points: 0, interval: null, accepted: 0, played: 0 },
    ...{ verdict: "missing", failure: null, worst: [], histogram: [], matches: [] },
    notes: ["nothing handed in"],
    figures: some.figures.map((figure) => ({ ...figure, value: null, p95: null })),
  }));
}

/** @param {Task} task */
export function standingsSheet(task) {
  const { entries, scoring, topScore } = task;
  const isGolf = scoring === "golf";
  const intervalsEnd = Math.max(0, ...entries.map(({ interval }) => interval?.[1] ?? 0));
  const isGraded = entries.some(({ histogram }) => histogram.slice(1, -1).some(Boolean));
  /** @type {(Column<Entry> | false)[]} */
  const columns = [
    !contest.isBench && RANK,
    {
      label: contest.isBench ? "Program" : "Entry",
      kind: "name",
      cell: nameCell,
      key: ({ name }) => name,
    },
    {
      label: "Score",
      kind: "number",
      cell: ({ score }) => element("b", {}, showTaskScore(task, score)),
      key: ({ score }) => score,
      falls: !isGolf,
    },
    contest.overall.length > 0 && {
      label: "Points",
      kind: "number",
      cell: ({ points }) => showPoints(points),
      key: ({ points }) => points,
      falls: true,
    },
    entries.some(({ interval }) => interval) && {
      label: "95% interval",
      cell: ({ score, interval }) =>
        score !== null && interval && intervalChart(score, interval, [0, intervalsEnd]),
    },
    isGraded && {
      label: `Scores, 0 to ${showNumber(topScore)}`,
      cell: ({ histogram }) => histogramChart(histogram, topScore),
    },
    {
      label: "Accepted",
      kind: "number",
      cell: ({ accepted, played }) => `${showNumber(accepted)} of ${showNumber(played)}`,
      key: ({ accepted }) => accepted,
      falls: true,
    },
    ...(entries[0]?.figures ?? []).map(
      /** @returns {Column<Entry> | false} */
      ({ label }, index) =>
        entries.some((entry) => entry.figures[index].value !== null) && {
          label,
          kind: "number",
          cell: (entry) => figureCell(entry.figures[index]),
          key: (entry) => entry.figures[index].value,
        },
    ),
    !contest.isBench && {
      label: "Verdict",
      cell: ({ verdict }) => (verdict ? verdictBadge(verdict) : "not finished"),
      key: ({ verdict }) => verdict,
    },
    contest.isBench
      ? entries.some(({ worst }) => worst.length > 0) && {
          label: "Worst cases",
          cell: (entry) => worstCell(task, entry),
        }
      : entries.some(({ failure }) => failure) && {
          label: "First failure",
          cell: (entry) => failureCell(task, entry),
        },
  ];
  return new Sheet("Standings", columns, [...entries, ...missingRows(task)], task.name);
}

export function overallSheet() {
  const best = Math.max(1, ...contest.overall.map(({ points }) => points));
  /** @type {Column<Entrant>[]} */
  const columns = [
    RANK,
    { label: "Entrant", kind: "name", cell: nameCell, key: ({ name }) => name },
    {
      label: "Points",
      cell: ({ points }) => barChart(points / best, showPoints(points)),
      key: ({ points }) => points,
      falls: true,
    },
    ...tasks.map(
      /** @returns {Column<Entrant>} */
      ({ name }, index) => ({
        label: name,
        kind: "number",
        cell: (entrant) => {
          const points = entrant.tasks[index];
          return points === null
            ? element("span", { class: "muted" }, "missing")
            : showPoints(points);
        },
        key: (entrant) => entrant.tasks[index],
        falls: true,
      }),
    ),
  ];
  return new Sheet("Overall standings", columns, contest.overall);
}
