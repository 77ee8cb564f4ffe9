// The files that a judge has left: its drawing of the whole match, and all of them to download.

/** @import { OfferedFile, Replay } from "report" */
import { button, element } from "../page/dom.js";

const FIT_TO_FRAME = "body { margin: 0 } svg { max-width: 100% !important; max-height: 100vh; height: auto }";
const FILL_FRAME = "body > svg { display: block; width: 100% !important; height: 100vh !important }";
/** The browser reads a download's bytes some time after the click, so they are kept for this many ms. */
const DOWNLOAD_TIME = 60_000;

/**
 * The page's security policy refuses any string as markup unless it has passed through this rule.
 * @type {(markup: string) => string}
 */
const asFrameSource = (() => {
  const createHTML = (/** @type {string} */ markup) => markup;
  const policy = Reflect.get(window, "trustedTypes")?.createPolicy("frame", { createHTML });
  return policy ? (markup) => policy.createHTML(markup) : createHTML;
})();

/** @param {OfferedFile} file */
function bytesOfFile({ text, base64 }) {
  if (text !== null) return new TextEncoder().encode(text);
  const characters = atob(base64 ?? "");
  return new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
}

/** @param {OfferedFile} file */
function download(file) {
  // A browser never shows this type, so a judge's HTML cannot run as a part of this page's site.
  const href = URL.createObjectURL(new Blob([bytesOfFile(file)], { type: "application/octet-stream" }));
  element("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIME);
}

/** @param {OfferedFile[]} files */
export function fileList(files) {
  const items = files.map((file) =>
    element(
      "li",
      {},
      (file.text ?? file.base64) === null ? file.name : button({ title: "Download" }, () => download(file), file.name),
      element("span", { class: "muted" }, ` ${file.note}`),
    ),
  );
  return items.length > 0 && element("figure", { class: "files" }, element("h3", {}, "The judge’s files"), element("ul", {}, ...items));
}

/**
 * Only an SVG with a `viewBox` is scaled to its room, and any other is cropped. This gives it one:
 * the size that it declares, or else the size of what it draws.
 * @param {SVGSVGElement} svg
 */
function addViewBox(svg) {
  const [width, height] = [svg.width, svg.height].map(({ baseVal }) =>
    baseVal.unitType === SVGLength.SVG_LENGTHTYPE_PERCENTAGE ? 0 : baseVal.value,
  );
  const drawn = svg.getBBox();
  // A stroke is not measured, so the drawing gets a margin.
  const margin = Math.max(drawn.width, drawn.height) / 50;
  const box =
    width > 0 && height > 0
      ? [0, 0, width, height]
      : [drawn.x - margin, drawn.y - margin, drawn.width + 2 * margin, drawn.height + 2 * margin];
  if (box[2] > 0) svg.setAttribute("viewBox", box.join(" "));
}

/**
 * A scorer's HTML or SVG. It may quote the program, so it gets a sandbox in which no script runs,
 * and which only lets this page measure it. It also inherits the page's policy, which forbids it
 * any request.
 * @param {Replay} replay
 */
export function drawingFigure({ drawing, files }) {
  if (!drawing) return null;
  const file = files[drawing.file];
  const figure = element("figure", { class: "drawing" }, element("h3", {}, file.name));
  const explain = (/** @type {string} */ words) => figure.firstChild?.after(element("p", { class: "notice" }, words));
  if (drawing.isTooLarge) {
    explain("This picture is over 2 MiB, which is too large to show here.");
    return figure;
  }
  const frame = element("iframe", { sandbox: "allow-same-origin", title: file.name });
  frame.srcdoc = asFrameSource(file.text ?? new TextDecoder().decode(bytesOfFile(file)));
  const fit = () => {
    const inside = frame.contentDocument;
    if (!inside) return;
    for (const svg of inside.querySelectorAll("svg")) {
      if (!svg.ownerSVGElement && !svg.hasAttribute("viewBox")) addViewBox(svg);
    }
    inside.head.append(element("style", {}, FIT_TO_FRAME, file.name.endsWith(".svg") && FILL_FRAME));
    if (inside.querySelector("script, [onload]")) {
      explain("This picture has a script, which does not run here. To see what that draws, download the file and open it.");
    }
    figure.classList.add("fitted");
  };
  frame.addEventListener("load", fit, { once: true });
  figure.append(frame);
  return figure;
}
