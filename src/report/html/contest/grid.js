/** @import { EntryRow, TaskTab } from "report" */
import { button, element, fill } from "../page/dom.js";
import { clamp, showFixed, showNumber, toneOf } from "../page/format.js";
import { keptState } from "./reader.js";
import { caseTitle, isEmbedded, isLive, matchLink } from "./results.js";

/** The most cases, entries and cells that are in the document at once, so that sorting and searching stay quick. */
const GRID_PAGE = { cases: 100, entries: 250, cells: 8000 };

/** @type {Record<string, string | undefined>} */
const VERDICT_CODES = {
  accepted: "✓",
  "wrong-answer": "WA",
  "bad-output": "BO",
  "move-limit": "MV",
  "time-limit": "TL",
  stalled: "ST",
  "memory-limit": "ML",
  "output-limit": "OL",
  "process-limit": "PL",
  crashed: "CR",
  quit: "QU",
  "build-failed": "BF",
  "referee-error": "RE",
};

/** @type {Record<string, [down: number, right: number] | undefined>} */
const GRID_KEYS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/**
 * The last parts of some paths, with as few folders as tell them all apart.
 * @param {string[]} paths
 */
function distinctEndings(paths) {
  const count = new Set(paths).size;
  for (let parts = 1; ; parts++) {
    const endings = paths.map((path) => path.split("/").slice(-parts).join("/"));
    if (new Set(endings).size === count) return endings;
  }
}

/** Every entry's verdict on every case. It is one tab stop, and the arrow keys move within it. */
export class Grid {
  #table = element("table", { class: "grid", role: "grid", "aria-label": "Matches" });
  #pager = element("span", { class: "row pager" });
  #readout = element(
    "p",
    { class: "readout muted", "aria-live": "polite" },
    "Choose a match to open it.",
  );
  #onlyFailing = element("input", { type: "checkbox" });
  #kept;
  /** The indices of the cases on show. @type {number[]} */
  #columns = [];

  /** @param {TaskTab} task */
  constructor(task) {
    this.task = task;
    this.#kept = keptState(`grid ${task.name} ${task.cases[0]?.number}`, { page: 0, onlyFailing: false });
    this.#onlyFailing.checked = this.#kept.onlyFailing;
    this.entries = task.entries;
    const matches = task.entries
      .flatMap((entry) => entry.matches)
      .filter((match) => match !== null);
    // A tick would hide a loss, which is accepted too.
    this.showsScores = task.topScore === 1 && matches.some(([verdict, score]) => verdict === "accepted" && score >= 0 && score < 1);
    const filter = element("label", {}, this.#onlyFailing, " Only cases with a failure");
    this.root = element(
      "div",
      { class: "stack", "data-place": "grid" },
      element("div", { class: "row spread" }, filter, this.#pager),
      element("div", { class: "scroller", "data-place": "cells" }, this.#table),
      this.#readout,
      this.#legend(new Set(matches.map(([verdict]) => verdict))),
    );
    this.#onlyFailing.addEventListener("change", () => this.#turnTo(0));
    this.#table.addEventListener("click", ({ target }) => this.#open(target));
    this.#table.addEventListener("pointerover", ({ target }) => this.#describe(target));
    this.#table.addEventListener("focusin", ({ target }) => {
      if (target instanceof HTMLElement) this.#makeTabStop(target);
      this.#describe(target);
    });
    this.#table.addEventListener("keydown", (event) => this.#press(event));
    this.#turnTo(this.#kept.page);
  }

  /** @param {EntryRow[]} entries */
  showEntries(entries) {
    this.entries = entries;
    this.#turnTo(this.#kept.page);
  }

  /** @param {Set<string>} verdicts */
  #legend(verdicts) {
    /** @type {(kind: string, sign: string | undefined, words: string) => HTMLElement} */
    const item = (kind, sign, words) =>
      element("span", {}, element("span", { class: `chip ${kind}` }, sign), words);
    const items = [...verdicts]
      .sort()
      .map((verdict) =>
        verdict === "accepted" && this.showsScores
          ? item("good", "50", "accepted, with its score out of 100")
          : item(toneOf(verdict), VERDICT_CODES[verdict], verdict),
      );
    return element(
      "p",
      { class: "key" },
      ...items,
      !isLive && item("embedded", "", "its replay is in this page"),
    );
  }

  /** @param {number} page */
  #turnTo(page) {
    const { cases } = this.task;
    this.#kept.onlyFailing = this.#onlyFailing.checked;
    const fails = (/** @type {number} */ column) =>
      this.entries.some(({ matches }) => (matches[column]?.[0] ?? "accepted") !== "accepted");
    const kept = [...cases.keys()].filter((column) => !this.#onlyFailing.checked || fails(column));
    const rowCount = Math.min(this.task.entries.length, GRID_PAGE.entries);
    const width = Math.min(GRID_PAGE.cases, Math.floor(GRID_PAGE.cells / rowCount));
    const lastPage = Math.max(0, Math.ceil(kept.length / width) - 1);
    this.#kept.page = clamp(page, 0, lastPage);
    this.#columns = kept.slice(this.#kept.page * width, (this.#kept.page + 1) * width);
    this.#showPager(lastPage);

    const labels = distinctEndings(cases.map(({ name }) => name));
    const headings = this.#columns.map((column) => {
      const [{ name }, label] = [cases[column], labels[column]];
      return element(
        "th",
        { scope: "col", title: caseTitle(name), class: label.length > 3 && "long" },
        element("span", {}, label),
      );
    });
    const rows = this.entries.slice(0, GRID_PAGE.entries).map((entry) => {
      const cells = this.#columns.map((column) => this.#cell(entry, column));
      return element(
        "tr",
        { "data-place": entry.name },
        element("th", { scope: "row", title: entry.name }, entry.name),
        ...cells,
      );
    });
    const head = element("tr", {}, element("th", { scope: "col" }, "Case"), ...headings);
    fill(this.#table, element("thead", {}, head), element("tbody", {}, ...rows));
    this.#table.querySelector("td")?.setAttribute("tabindex", "0");
  }

  /** @param {number} lastPage */
  #showPager(lastPage) {
    /** @type {(by: number, label: string) => HTMLElement} */
    const turner = (by, label) => {
      const turn = () => {
        this.#turnTo(this.#kept.page + by);
        [...this.#pager.querySelectorAll("button")]
          .find((each) => each.textContent === label)
          ?.focus();
      };
      return button({ disabled: this.#kept.page + by < 0 || this.#kept.page + by > lastPage }, turn, label);
    };
    const crowd = `The first ${GRID_PAGE.entries} entries; sort or search for others.`;
    const pages = [
      turner(-1, "Earlier cases"),
      `${this.#kept.page + 1} of ${lastPage + 1}`,
      turner(1, "Later cases"),
    ];
    fill(
      this.#pager,
      this.entries.length > GRID_PAGE.entries && crowd,
      ...(lastPage > 0 ? pages : []),
    );
  }

  /**
   * @param {EntryRow} entry
   * @param {number} column
   */
  #cell(entry, column) {
    const cell = document.createElement("td");
    cell.dataset.place = this.task.cases[column].id;
    const match = entry.matches[column];
    if (!match) return cell;
    const [verdict, score] = match;
    const isScored = verdict === "accepted" && this.showsScores;
    const merit = this.task.objective === "min" && !this.task.tournament ? 1 - score : score;
    cell.className = isScored ? `good shade-${Math.round(merit * 4)}` : toneOf(verdict);
    cell.textContent = isScored ? showFixed(score * 100, 0) : (VERDICT_CODES[verdict] ?? "?");
    if (isEmbedded(this.task, entry, column)) cell.classList.add("embedded");
    return cell;
  }

  /** @param {EventTarget | null} cell */
  #locate(cell) {
    if (!(cell instanceof HTMLTableCellElement) || cell.tagName !== "TD") return null;
    const row = /** @type {HTMLTableRowElement} */ (cell.parentElement).sectionRowIndex;
    const place = cell.cellIndex - 1;
    return { cell, row, place, entry: this.entries[row], column: this.#columns[place] };
  }

  /** @param {EventTarget | null} target */
  #describe(target) {
    const found = this.#locate(target);
    if (!found) return;
    const { entry, column } = found;
    const match = entry.matches[column];
    const message = match && this.task.messages[match[3]].split("\n")[0];
    const facts = match
      ? [match[0], `score ${showNumber(match[1])}`, `${showNumber(match[2])} ms of CPU`, message]
      : ["no result"];
    const title = element("b", {}, `${entry.name} on ${caseTitle(this.task.cases[column].name)}: `);
    fill(this.#readout, title, facts.filter(Boolean).join(" · "));
  }

  /** @param {EventTarget | null} target */
  #open(target) {
    const found = this.#locate(target);
    if (!found?.entry.matches[found.column]) return;
    this.#focus(found.cell);
    location.hash = matchLink(this.task, this.task.cases[found.column], found.entry);
  }

  /** @param {HTMLElement} cell */
  #makeTabStop(cell) {
    cell.tabIndex = 0;
    for (const other of this.#table.querySelectorAll("[tabindex]")) {
      if (other !== cell) other.removeAttribute("tabindex");
    }
  }

  /** @param {HTMLElement} cell */
  #focus(cell) {
    this.#makeTabStop(cell);
    cell.focus();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [found, move] = [this.#locate(event.target), GRID_KEYS[event.key]];
    if (event.key === "Enter") this.#open(event.target);
    if (!found || !move || event.altKey) return;
    event.preventDefault();
    const { rows } = this.#table.tBodies[0];
    const row = rows[clamp(found.row + move[0], 0, rows.length - 1)];
    this.#focus(row.cells[1 + clamp(found.place + move[1], 0, this.#columns.length - 1)]);
  }
}
