/** @import { Replay } from "report" */
import { element, setText } from "../page/dom.js";

/** A picture of more columns may get too small to read when it is fitted to its card. */
const READABLE_COLUMNS = 100;

/** The judge's latest text picture at each step, at one size at which all of them fit whole. */
export class PictureCard {
  /** @param {Replay} replay */
  constructor({ pictures, pictureSize: [lines, columns], texts }) {
    this.pictures = pictures;
    this.texts = texts;
    this.columns = Math.max(1, columns);
    this.box = element("pre", { class: "picture", tabindex: 0 });
    this.fullSize = element("input", { type: "checkbox" });
    const zoom = columns > READABLE_COLUMNS && element("label", {}, this.fullSize, " Full size");
    this.root = element("figure", {}, element("h3", {}, "The judge’s picture"), zoom, this.box);
    this.root.style.setProperty("--lines", String(Math.max(1, lines)));
    this.root.style.setProperty("--columns", String(this.columns));
  }

  /** @param {number} step */
  show(step) {
    const { box } = this;
    setText(box, this.texts[this.pictures[step]]);
    // A symbol that the font lacks can be wider than its column.
    if (box.scrollWidth > box.clientWidth && box.clientWidth > 0 && !this.fullSize.checked) {
      this.columns *= (1.02 * box.scrollWidth) / box.clientWidth;
      this.root.style.setProperty("--columns", String(this.columns));
    }
  }
}
