import { button, element, fill } from "../page/dom.js";
import { keptState } from "./reader.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: Row) => Node | string | null | undefined | false} cell
 * @property {(row: Row) => number | string | null | undefined} [key] What the column sorts by. Rows without a value go last.
 * @property {boolean} [falls] Whether the first click puts the largest first.
 * @property {"number" | "name"} [kind]
 * @property {(row: Row) => string} [identify] In a name's column, what tells the rows apart if `key` does not.
 */

const ALPHABET = new Intl.Collator("en", { numeric: true });

/**
 * A table that sorts by a click on a heading, and can be narrowed.
 * @template Row
 */
export class Sheet {
  #body = element("tbody");
  #nothing = element("p", { class: "muted nothing", role: "status", hidden: true });
  /** @type {(row: Row) => boolean} */
  #keeps = () => true;
  /** Is called with the visible rows whenever they change. @type {(rows: Row[]) => void} */
  onChange = () => {};

  /**
   * @param {string} label
   * @param {(Column<Row> | false)[]} offered
   * @param {Row[]} rows
   * @param {string} name Tells this table from others with the same label, so that each keeps its own order.
   */
  constructor(label, offered, rows, name = "") {
    this.order = keptState(`${label} ${name}`, { by: "", descends: false });
    const columns = offered.filter((column) => column !== false);
    const naming = columns.find(({ kind }) => kind === "name");
    const identify = naming?.identify ?? naming?.key;
    this.lines = rows.map((row, index) => {
      const cells = columns.map(({ label: place, kind, cell }) =>
        kind === "name"
          ? element("th", { class: kind, scope: "row", "data-place": place }, cell(row))
          : element("td", { class: kind, "data-place": place }, cell(row)),
      );
      return { row, node: element("tr", { "data-place": `row ${identify?.(row) ?? index}` }, ...cells) };
    });
    this.headings = columns.map((column) => {
      const place = `heading ${column.label}`;
      const heading = element("th", { class: column.kind, scope: "col", "data-place": place }, column.label);
      if (column.key)
        fill(
          heading,
          button({}, () => this.#sort(column, heading), column.label),
        );
      return heading;
    });
    const head = element("thead", {}, element("tr", {}, ...this.headings));
    const table = element("table", { class: "sheet", "aria-label": label }, head, this.#body);
    this.root = element("div", { class: "scroller", "data-place": label }, table, this.#nothing);
    const sorted = columns.findIndex((column) => column.label === this.order.by);
    if (sorted < 0) this.#show();
    else this.#sort(columns[sorted], this.headings[sorted], this.order.descends);
  }

  /**
   * @param {(row: Row) => boolean} keeps
   * @param {string} words What the table says if no row is left.
   */
  narrow(keeps, words) {
    this.#nothing.textContent = words;
    this.#keeps = keeps;
    this.#show();
  }

  /**
   * @param {Column<Row>} column
   * @param {HTMLElement} heading
   */
  #sort(
    { label, key, falls = false },
    heading,
    descends = heading.ariaSort ? heading.ariaSort === "ascending" : falls,
  ) {
    Object.assign(this.order, { by: label, descends });
    for (const other of this.headings) other.ariaSort = null;
    heading.ariaSort = descends ? "descending" : "ascending";
    this.lines.sort((first, second) => {
      const [a, b] = [first, second].map(({ row }) => key?.(row) ?? null);
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      const order = typeof a === "number" ? a - Number(b) : ALPHABET.compare(a, String(b));
      return descends ? -order : order;
    });
    this.#show();
  }

  #show() {
    const kept = this.lines.filter(({ row }) => this.#keeps(row));
    fill(this.#body, ...kept.map(({ node }) => node));
    this.#nothing.hidden = kept.length > 0 || this.lines.length === 0;
    this.onChange(kept.map(({ row }) => row));
  }
}
