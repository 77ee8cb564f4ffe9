/** @import { Replay, Seat } from "report" */
import { element, fill } from "../page/dom.js";
import { showNumber } from "../page/format.js";

/** How many steps' stderr is on show at once. */
const STDERR_STEPS = 12;

/** A seat's stderr up to a step, with that step's own part set apart. */
export class StderrBox {
  /** What is on show, so that the box is left alone until that changes. */
  #shown = "";

  /**
   * @param {HTMLElement} box
   * @param {Replay} replay
   * @param {Seat} seat
   */
  constructor(box, replay, seat) {
    this.box = box;
    this.replay = replay;
    this.seat = seat;
    this.steps = [...seat.stderr.keys()].filter((step) => seat.stderr[step] !== 0);
    box.classList.toggle("silent", this.steps.length === 0);
  }

  /** @param {number} step */
  show(step) {
    const { box, replay, seat } = this;
    const gap = seat.stderrGaps.find(([first, last]) => first <= step && step <= last);
    const end = this.steps.findLastIndex((each) => each <= step) + 1;
    // Lines from before a gap are left out, since a reader would take them for the latest ones.
    const from = Math.max(
      0,
      ...seat.stderrGaps.map(([first, last]) => (first < step ? Math.min(step, last) : 0)),
    );
    const steps = this.steps.slice(Math.max(0, end - STDERR_STEPS), end).filter((at) => at >= from);
    box.classList.toggle("fresh", steps.at(-1) === step);
    const shown = `${steps.at(-1)} ${gap}`;
    if (this.#shown === shown) return;
    this.#shown = shown;
    const parts = steps.reverse().map((each) => {
      const pass = replay.passes.filter((start) => start <= each).length + 1;
      const label =
        replay.style === "dialogue"
          ? element("b", { "data-step": each }, showNumber(each))
          : replay.passes.length > 0 && element("b", {}, `pass ${pass}`);
      return element("div", {}, label, element("span", {}, replay.texts[seat.stderr[each]]));
    });
    const none = this.steps.length > 0 ? "Nothing yet." : "Nothing in this match.";
    const dropped = gap && element("div", { class: "dropped" }, gap[2]);
    fill(box, ...parts, dropped ?? (end === 0 && element("div", {}, none)));
    box.scrollTop = 0;
  }
}
