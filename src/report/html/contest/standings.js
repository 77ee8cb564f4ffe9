/** @import { EntryRow, Overall, Remark, Spread, TaskTab } from "report" */
/** @import { Column } from "./sheet.js" */
import { element } from "../page/dom.js";
import { plural, showFixed, showMemory, showNumber, showTime, verdictBadge } from "../page/format.js";
import { barChart, histogramChart, intervalChart, showScore } from "./charts.js";
import { caseTitle, contest, entrantLink, isLive, isLowerBetter, matchLink, tasks } from "./results.js";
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
 * @param {TaskTab} task
 * @param {number | null | undefined} score
 */
export function showTaskScore({ scoring }, score) {
  if (score === null || score === undefined) return "–";
  return scoring === "golf" ? showNumber(score) : showScore(score);
}

/**
 * A name, which leads to the entrant's tasks if there are several.
 * @param {string} name
 * @param {string[]} notes
 */
function nameCell(name, notes) {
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

/** @param {EntryRow} entry */
export function playedBy({ verdicts }) {
  return Object.values(verdicts).reduce((/** @type {number} */ sum, count = 0) => sum + count, 0);
}

/** @param {EntryRow} entry */
export function notesOf({ notes, cautions, surprise, performance, look }) {
  return performance ? cautions : notes.concat(surprise ?? [], look ? `needs a look: ${look}` : []);
}

/**
 * An entry's score and its interval. A benchmark shows the mean so far, even of an unranked program.
 * @param {EntryRow} entry
 */
function estimateOf(entry) {
  const { score, interval } = entry.performance ?? entry;
  return { score, interval: score === null ? null : interval };
}

/** @param {EntryRow} entry */
function markCell({ mark }) {
  if (!mark || mark.earned === null) return "–";
  const fraction = [mark.earned, mark.outOf].map((part) => showNumber(Math.round(part * 100 + 1e-7) / 100));
  return element("span", {}, fraction.join(" of "), mark.isTeachers && element("small", { class: "muted" }, "set by hand"));
}

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
 */
function scoreCell(task, entry) {
  const { score } = estimateOf(entry);
  const figure = element("b", {}, showTaskScore(task, score));
  if (!entry.performance?.omitsFailures) return figure;
  return element("span", {}, figure, element("small", { class: "note" }, "without its failures"));
}

/**
 * The columns that only some tasks have. A column in which no entry has a figure is left out.
 * @param {TaskTab} task
 */
function figureColumns({ entries, groups, scoring, objective, fullBonus }) {
  /** @type {(label: string, of: (entry: EntryRow) => Spread | number | null | undefined, show?: (value: number) => string) => Column<EntryRow> | false} */
  const column = (label, of, show = showNumber) => {
    const key = (/** @type {EntryRow} */ entry) => {
      const figure = of(entry);
      return (typeof figure === "object" ? figure?.median : figure) ?? null;
    };
    const cell = (/** @type {EntryRow} */ entry) => {
      const [figure, value] = [of(entry), key(entry)];
      const tail = typeof figure === "object" && figure && element("small", { class: "muted" }, show(figure.p95));
      return value === null ? "–" : element("span", {}, show(value), tail);
    };
    return entries.some((entry) => key(entry) !== null) && { label, kind: "number", cell, key };
  };
  /** @type {(falls: boolean, offered: Column<EntryRow> | false) => Column<EntryRow> | false} */
  const falling = (falls, offered) => offered && { ...offered, falls };
  const isHigherBetter = objective === "max";
  const marks = falling(true, column("Mark", ({ mark }) => mark?.earned));
  return [
    ...(groups ?? []).map(({ name, heading }) =>
      falling(isHigherBetter, column(heading, (entry) => entry.groups?.find(([own]) => own === name)?.[1].score)),
    ),
    scoring === "relative" && falling(isHigherBetter, column("Raw score", ({ rawScore }) => rawScore)),
    scoring === "relative" && falling(true, column("Bests", ({ bests }) => bests)),
    marks && { ...marks, cell: markCell },
    column("Size", ({ size }) => size),
    fullBonus !== null && falling(true, column("Bonus", ({ size, bonus }) => (size === null ? null : bonus))),
    column("Slowest", ({ slowest }) => slowest?.cpuMs, (ms) => showTime(1000 * ms)),
    column("Of limit", ({ slowest }) => slowest?.shareOfLimit, (share) => `${Math.round(100 * share)}%`),
    column("Steps", ({ performance }) => performance?.steps),
    column("Move time", ({ performance }) => performance?.moveMs, (ms) => showTime(1000 * ms)),
    column("Memory", ({ performance }) => performance?.peakMemoryBytes, showMemory),
  ];
}

/**
 * A case's name, as a link to the match if the page lists it.
 * @param {TaskTab} task
 * @param {EntryRow} entry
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
 * @param {TaskTab} task
 * @param {EntryRow} entry
 */
export function failureCell(task, entry) {
  if (!entry.failure) return null;
  const { case: on, message } = entry.failure;
  const link = remarkLink(task, entry, entry.failure, caseTitle(on.name));
  return element("span", { class: "failure", title: message }, link, message && `: ${message}`);
}

/**
 * @param {TaskTab} task
 * @param {EntryRow} entry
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
 * @param {TaskTab} task
 */
function missingRows({ missing }) {
  const names = [...missing.map(({ name }) => name), ...contest.emptyHanded];
  /** @type {Partial<EntryRow>} */
  const blank = {
    ...{ rank: null, score: null, points: 0, verdict: "missing", verdicts: {} },
    ...{ notes: ["nothing handed in"], histogram: [], matches: [] },
  };
  return names.map((name) => /** @type {EntryRow} */ ({ ...blank, name }));
}

/** @param {TaskTab} task */
export function standingsSheet(task) {
  const { entries, topScore } = task;
  const intervals = entries.flatMap((entry) => estimateOf(entry).interval ?? []);
  const intervalsEnd = Math.max(0, ...intervals);
  const isGraded = entries.some(({ histogram }) => histogram.slice(1, -1).some(Boolean));
  /** @type {(Column<EntryRow> | false)[]} */
  const columns = [
    !contest.isBench && RANK,
    {
      label: contest.isBench ? "Program" : "Entry",
      kind: "name",
      cell: (entry) => nameCell(entry.name, notesOf(entry)),
      key: ({ name }) => name,
    },
    {
      label: "Score",
      kind: "number",
      cell: (entry) => scoreCell(task, entry),
      key: (entry) => estimateOf(entry).score,
      falls: !isLowerBetter(task),
    },
    contest.overall.length > 0 && {
      label: "Points",
      kind: "number",
      cell: ({ points }) => showPoints(points),
      key: ({ points }) => points,
      falls: true,
    },
    intervals.length > 0 && {
      label: "95% interval",
      cell: (entry) => {
        const { score, interval } = estimateOf(entry);
        return score !== null && interval && intervalChart(score, interval, [0, intervalsEnd]);
      },
    },
    isGraded && {
      label: `Scores, 0 to ${showNumber(topScore)}`,
      cell: ({ histogram }) => histogramChart(histogram, topScore),
    },
    {
      label: "Accepted",
      kind: "number",
      cell: (entry) => `${showNumber(entry.verdicts.accepted ?? 0)} of ${showNumber(playedBy(entry))}`,
      key: ({ verdicts }) => verdicts.accepted ?? 0,
      falls: true,
    },
    ...figureColumns(task),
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

/** @type {Column<Overall>[]} */
const ICPC_TOTALS = [
  { label: "Solved", kind: "number", cell: ({ solved }) => String(solved), key: ({ solved }) => solved, falls: true },
  { label: "Penalty", kind: "number", cell: ({ penalty }) => String(penalty), key: ({ penalty }) => penalty },
];

/** @param {Overall["tries"][number]} tries */
function showTries({ judged, pending, minute, solved }) {
  const counts = [judged > 0 && plural(judged, "try", "tries"), pending > 0 && `${pending} pending`];
  return [solved && `✓ minute ${minute}`, ...counts].filter(Boolean).join(", ");
}

export function overallSheet() {
  const best = Math.max(1, ...contest.overall.map(({ points }) => points));
  /** @type {Column<Overall>} */
  const pointsColumn = {
    label: "Points",
    cell: ({ points }) => barChart(points / best, showPoints(points)),
    key: ({ points }) => points,
    falls: true,
  };
  /** @type {Column<Overall>[]} */
  const columns = [
    RANK,
    { label: "Entrant", kind: "name", cell: ({ name, cautions }) => nameCell(name, cautions), key: ({ name }) => name },
    ...(contest.overall.some(({ solved }) => solved !== null) ? ICPC_TOTALS : [pointsColumn]),
    ...tasks.map(
      /** @returns {Column<Overall>} */
      ({ name, index }) => ({
        label: name,
        kind: "number",
        cell: (entrant) => {
          const [points, tries] = [entrant.byTask[index], entrant.tries[index]];
          if (entrant.solved !== null && tries) return showTries(tries);
          return points === null
            ? element("span", { class: "muted" }, "missing")
            : showPoints(points);
        },
        key: (entrant) => entrant.byTask[index],
        falls: true,
      }),
    ),
  ];
  return new Sheet("Overall standings", columns, contest.overall);
}
