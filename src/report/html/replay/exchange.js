// What a seat was sent and what it wrote, put together from the steps that hold the parts.

/** @import { Replay, Seat } from "report" */
import { element } from "../page/dom.js";
import { plural } from "../page/format.js";

/** The most steps whose texts are joined in one box. Earlier ones are reached by stepping back. */
const JOINED_STEPS = 2000;

/**
 * @param {string[]} texts
 * @param {number[]} column
 * @param {number} first
 * @param {number} last
 */
function joinSteps(texts, column, first, last) {
  const start = Math.max(first, last + 1 - JOINED_STEPS);
  const gap = start > first ? `[after ${plural(start - first, "earlier step")}]\n` : "";
  return gap + column.slice(start, last + 1).map((index) => texts[index]).join("");
}

/**
 * What a seat was sent for a step's move, and what it wrote.
 * @param {Replay} replay
 * @param {Seat} seat
 * @param {number} step
 */
export function exchangeAt({ texts, passes }, { sent, received, opening, unread, failure }, step) {
  const passStart = passes.findLast((start) => start <= step) ?? 0;
  const untaken = failure?.step === step ? unread : "";
  if (step === passStart) return [step === 0 ? opening : "", texts[received[step]] + untaken];
  // Under an interactive judge each line is a step, so several steps may answer one input.
  let asked = step - 1;
  while (asked > passStart && sent[asked] === 0) asked--;
  // A seat that waits for its rivals may be sent something in each of their steps.
  let moved = asked;
  while (moved > passStart && received[moved] === 0) moved--;
  return [joinSteps(texts, sent, moved, asked), joinSteps(texts, received, asked + 1, step) + untaken];
}

/**
 * A puzzle's input and answer, for each of its passes.
 * @param {Replay} replay
 * @param {Seat} seat
 */
export function puzzleSections(replay, seat) {
  return [0, ...replay.passes].flatMap((start, pass) => {
    const hasFailed = seat.failure?.step === start + 1;
    /** @type {(title: string, kind: string, text: string) => HTMLElement} */
    const section = (title, kind, text) =>
      element(
        "section",
        { class: hasFailed && "failing" },
        element("h3", {}, replay.passes.length > 0 ? `Pass ${pass + 1}: ${title.toLowerCase()}` : title),
        element("pre", { class: kind, tabindex: 0 }, text),
      );
    const answer = replay.texts[seat.received[start + 1] ?? 0] + (hasFailed ? seat.unread : "");
    return [section("Its stdin", "before", replay.texts[seat.sent[start]]), section("Its answer", "wrote", answer)];
  });
}
