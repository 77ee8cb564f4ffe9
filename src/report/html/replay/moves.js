// The rows of the table of moves.

/** @import { Replay, Seat } from "report" */
import { element } from "../page/dom.js";
import { seatColour, showNumber, showTime } from "../page/format.js";
import { MARK } from "./world.js";

const LONGEST_ROW = 200;
const MARK_WORDS = {
  [MARK.treasure]: "◆ treasure",
  [MARK.invalid]: "✕ invalid",
  [MARK.out]: "✕ out",
};

/** @param {string} text */
function oneLine(text) {
  return text.slice(0, LONGEST_ROW).replace(/\n$/, "").replaceAll("\n", " ↵ ");
}

/**
 * The line that counts in a move, which any earlier ones only lead up to.
 * @param {string} text
 */
function lastLine(text) {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf("\n") + 1).slice(0, LONGEST_ROW);
}

/**
 * The seats that move or fail in a step, from 0.
 * @param {Replay} replay
 * @param {number} step
 */
export function moversAt({ seats }, step) {
  return [...seats.keys()].filter((at) => seats[at].received[step] !== 0 || seats[at].failure?.step === step);
}

/**
 * A seat's move in a step. In a step in which it waits, the row has a rival's move.
 * @param {Replay} replay
 * @param {Seat} own
 * @param {number} step
 * @param {number} current The step that is on show.
 */
export function moveRow(replay, own, step, current) {
  const { texts, seats, passes, map } = replay;
  const isOut = own.outAt !== null && own.outAt < step;
  const movers = isOut ? [] : moversAt(replay, step).map((index) => seats[index]);
  const seat = movers.includes(own) ? own : (movers[0] ?? own);
  const { received, sent, times, walk, failure } = seat;
  let move = lastLine(texts[map?.isWalkedByGame ? (sent[step - 1] ?? 0) : received[step]]);
  if (step === 0) move = "(start)";
  if (isOut) move = "(out)";
  if (passes.includes(step)) move = `(pass ${passes.indexOf(step) + 2})`;
  const mark = walk?.marks[step] ?? MARK.none;
  const index = seats.indexOf(seat);
  const hasReply = !walk && seats.length === 1;
  let result = hasReply
    ? element("td", { class: "line muted" }, `→ ${oneLine(texts[sent[step]])}`)
    : element("td", { class: `mark-${mark}` }, MARK_WORDS[mark]);
  if (failure?.step === step) result = element("td", { class: "mark-x" }, `✕ ${failure.verdict}`);
  return element(
    "tr",
    { class: (seat !== own || isOut) && "muted", "data-step": step, "aria-current": step === current && "step" },
    element("th", { scope: "row" }, showNumber(step)),
    element(
      "td",
      { class: "line", "data-seat": seats.length > 1 && movers.length > 0 && index + 1, style: `--seat: var(--${seatColour(index)})` },
      move,
    ),
    result,
    element("td", { class: "muted" }, times[step] > 0 && showTime(times[step])),
  );
}
