// What a judge has drawn: a text picture for each step, or one file for the whole match.

/** @import { Replay } from "./types.js" */
import { element, setText } from "../page/dom.js";

/** The judge's latest text picture at each step. */
export class PictureCard {
  /** @param {Replay} replay */
  constructor({ pictures, texts }) {
    this.pictures = pictures;
    this.texts = texts;
    this.box = element("pre", { class: "picture", tabindex: 0 });
    this.root = element("figure", {}, element("h3", {}, "The judge’s picture"), this.box);
    const lines = texts[pictures[pictures.length - 1]].split("\n");
    const columns = lines.reduce((most, line) => Math.max(most, line.length), 1);
    this.root.style.setProperty("--lines", String(lines.length));
    this.root.style.setProperty("--columns", String(columns));
  }

  /** @param {number} step */
  show(step) {
    setText(this.box, this.texts[this.pictures[step]]);
  }
}

/**
 * A scorer's HTML or SVG. It may quote the program, so it gets an empty sandbox, in which no script
 * runs. It also inherits the page's policy, which forbids it any request.
 * @param {NonNullable<Replay["drawing"]>} drawing
 */
export function drawingFigure({ name, address }) {
  const frame = element("iframe", { sandbox: "", src: address, title: name });
  return element("figure", { class: "drawing" }, element("h3", {}, name), frame);
}
