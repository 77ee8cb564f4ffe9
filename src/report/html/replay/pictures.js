// What a judge has drawn: a text picture for each step, or one file for the whole match.

/** @import { Replay } from "report" */
import { element, setText } from "../page/dom.js";

const FIT_TO_FRAME = "<style>body { margin: 0 } svg { max-width: 100%; height: auto }</style>";

/**
 * The page's security policy refuses any string as markup unless it has passed through this rule.
 * @type {(markup: string) => string}
 */
const asFrameSource = (() => {
  const createHTML = (/** @type {string} */ markup) => markup;
  const policy = Reflect.get(window, "trustedTypes")?.createPolicy("frame", { createHTML });
  return policy ? (markup) => policy.createHTML(markup) : createHTML;
})();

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
export function drawingFigure({ name, markup }) {
  const frame = element("iframe", { sandbox: "", title: name });
  frame.srcdoc = asFrameSource(markup + FIT_TO_FRAME);
  return element("figure", { class: "drawing" }, element("h3", {}, name), frame);
}
