/** @import { Replay } from "./types.js" */
import { element, fill, find, fromTemplate, part } from "../page/dom.js";
import { clamp, showNumber, showTime } from "../page/format.js";
import { drawTimes } from "./plots.js";
import { MARK } from "./world.js";

const STDERR_CHUNKS = 12;
const MOVE_LINES = 50;
const MARK_WORDS = { [MARK.treasure]: "◆ treasure", [MARK.invalid]: "✕ invalid" };

/** @param {string} text */
function oneLine(text) {
  return text.slice(0, 200).replace(/\n$/, "").replaceAll("\n", " ↵ ");
}

/**
 * @param {HTMLElement} node
 * @param {string} text
 */
function setText(node, text) {
  // Left alone, the same text keeps its selection and costs no layout.
  if (node.textContent !== text) node.textContent = text;
}

/** What passed between the game and the program around one step, and how long each move took. */
export class Dialogue {
  /** The step of the latest stderr on show. */
  #stderrStep = NaN;

  /**
   * @param {Replay} replay
   * @param {(step: number) => void} seek
   */
  constructor(replay, seek) {
    this.replay = replay;
    this.lastStep = replay.times.length - 1;
    this.root = fromTemplate(replay.style === "puzzle" ? "exchange" : "dialogue");
    this.root.prepend(element("b", { class: "whose" }, replay.program));
    this.root.append(fromTemplate("leftovers"));
    this.root.style.setProperty("--lines", String(replay.texts[replay.sent[0]].split("\n").length));
    this.stderrSteps = [...replay.stderr.keys()].filter((step) => replay.stderr[step] !== 0);
    part(this.root, "unread").textContent = replay.unread;
    part(this.root, "unread-part").hidden = !replay.unread;
    this.root.addEventListener("pointerdown", ({ target }) => {
      const step =
        target instanceof Element && target.closest("[data-step]")?.getAttribute("data-step");
      if (step) seek(Number(step));
    });
    this.plot = this.root.querySelector("canvas");
    this.plot?.addEventListener("click", ({ offsetX }) => {
      seek(Math.ceil((offsetX / part(this.root, "plot").clientWidth) * this.lastStep));
    });
    if (this.plot) this.#offerSlowest(seek);
  }

  /** @param {(step: number) => void} seek */
  #offerSlowest(seek) {
    const { times } = this.replay;
    // The first move includes start-up, so it would nearly always be the one.
    let slowest = Math.min(2, this.lastStep);
    for (let step = slowest; step <= this.lastStep; step++) {
      if (times[step] > times[slowest]) slowest = step;
    }
    const link = part(this.root, "slowest");
    link.textContent = `slowest after the first: ${showTime(times[slowest])}`;
    link.hidden = slowest < 2;
    link.addEventListener("click", () => seek(slowest));
  }

  drawPlot() {
    if (this.plot) drawTimes(this.plot, this.replay);
  }

  /** @param {number} step */
  show(step) {
    const { texts, sent, received, style } = this.replay;
    // A move lasts until the game next sends something, so it may be several lines.
    let before = step - 1;
    while (before > 0 && sent[before] === 0 && step - before < MOVE_LINES) before--;
    const lines = received.slice(before + 1, step + 1).map((index) => texts[index]);
    setText(part(this.root, "before"), texts[sent[style === "puzzle" ? 0 : before] ?? 0]);
    setText(part(this.root, "wrote"), lines.join(""));
    this.#showStderr(step);
    if (style === "puzzle") return;
    setText(part(this.root, "after"), texts[sent[step]]);
    part(this.root, "cursor").style.left =
      `${(Math.max(0, step - 0.5) / (this.lastStep || 1)) * 100}%`;
    const count = Math.min(this.replay.world ? 5 : 11, this.lastStep + 1);
    const first = clamp(step - (count >> 1), 0, this.lastStep + 1 - count);
    const rows = Array.from({ length: count }, (_, row) => this.#moveRow(first + row, step));
    fill(find(this.root, "tbody", HTMLElement), ...rows);
  }

  /**
   * @param {number} step
   * @param {number} current
   */
  #moveRow(step, current) {
    const { texts, received, sent, times, world } = this.replay;
    const mark = world?.marks[step] ?? MARK.none;
    const result = world ? MARK_WORDS[mark] : `→ ${oneLine(texts[sent[step]])}`;
    return element(
      "tr",
      { "data-step": step, "aria-current": step === current && "step" },
      element("th", { scope: "row" }, showNumber(step)),
      element("td", { class: "line" }, step === 0 ? "(start)" : oneLine(texts[received[step]])),
      element("td", { class: world ? `mark-${mark}` : "line muted" }, result),
      element("td", { class: "muted" }, step > 0 && showTime(times[step])),
    );
  }

  /** @param {number} step */
  #showStderr(step) {
    const { texts, stderr, style } = this.replay;
    const box = part(this.root, "stderr");
    const end = this.stderrSteps.findLastIndex((each) => each <= step) + 1;
    const shown = this.stderrSteps.slice(Math.max(0, end - STDERR_CHUNKS), end);
    box.classList.toggle("fresh", shown.at(-1) === step);
    if (this.#stderrStep === (shown.at(-1) ?? -1)) return;
    this.#stderrStep = shown.at(-1) ?? -1;
    const chunks = shown.map((each) => {
      const label = style === "dialogue" && element("b", { "data-step": each }, showNumber(each));
      return element("div", {}, label, element("span", {}, texts[stderr[each]]));
    });
    const none = this.stderrSteps.length > 0 ? "Nothing yet." : "Nothing in this match.";
    fill(box, ...chunks.reverse(), end === 0 && element("div", {}, none));
    box.classList.toggle("silent", this.stderrSteps.length === 0);
    box.scrollTop = 0;
  }
}
