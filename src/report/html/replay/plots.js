// The two strips that span a match. Each is drawn once for a size and a theme.

/** @import { Seat } from "report" */
import { showTime } from "../page/format.js";
import { colour } from "../page/theme.js";
import { freshCanvas, traceCross, traceDiamond } from "./canvas.js";
import { MARK } from "./world.js";

/** Half the slider's thumb, in CSS pixels: where its track begins. */
const THUMB_RADIUS = 8;

/**
 * The treasure, the invalid moves, a failure and the end of one seat's match, above the slider.
 * @param {HTMLCanvasElement} canvas
 * @param {Seat} seat
 * @param {number} lastStep The slider's last step, which may belong to a longer match beside this one.
 */
export function drawMarks(canvas, { walk, failure, times, result }, lastStep) {
  const marks = walk?.marks ?? "";
  const pen = freshCanvas(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  const track = canvas.clientWidth - 2 * THUMB_RADIUS;
  const xOf = (/** @type {number} */ step) => THUMB_RADIUS + (step / (lastStep || 1)) * track;
  const y = canvas.clientHeight / 2;
  pen.fillStyle = colour("line");
  pen.fillRect(THUMB_RADIUS, y - 1, xOf(times.length - 1) - THUMB_RADIUS, 2);
  pen.fillRect(xOf(times.length - 1) - 1, y - 5, 2, 10);
  pen.lineWidth = 1.5;
  pen.strokeStyle = colour("bad");
  for (let step = 0, clearFrom = 0; step < marks.length; step++) {
    if (![MARK.invalid, MARK.out].includes(marks[step]) || xOf(step) < clearFrom) continue;
    traceCross(pen, xOf(step), y, 3);
    pen.stroke();
    clearFrom = xOf(step) + 5;
  }
  if (failure || (result && result.verdict !== "accepted")) {
    pen.fillStyle = colour("bad");
    pen.fillRect(xOf(failure?.step ?? times.length - 1) - 2, y - 7, 4, 14);
  }
  if (!marks.includes(MARK.treasure)) return;
  pen.fillStyle = colour("treasure");
  pen.strokeStyle = colour("warning");
  traceDiamond(pen, xOf(marks.indexOf(MARK.treasure)), y, 6);
  pen.fill();
  pen.stroke();
}

/**
 * The time of each move on a logarithmic scale. A bar for several moves shows the slowest.
 * @param {HTMLCanvasElement} canvas
 * @param {Seat} seat
 * @param {number | null} moveLimit
 */
export function drawTimes(canvas, { times, failure }, moveLimit) {
  const pen = freshCanvas(canvas);
  const { width, height } = canvas;
  const moves = times.length - 1;
  const limit = failure?.allowed ?? moveLimit;
  const slowest = times.reduce((most, time) => Math.max(most, time), 10);
  const decades = Math.log10(slowest) + (failure?.allowed ? 1.2 : 0.4);
  const yOf = (/** @type {number} */ time) => height * (1 - Math.log10(time + 1) / decades);

  const bars = Math.min(moves, width);
  const gap = width / bars > 4 ? 1 : 0;
  pen.fillStyle = colour("bar");
  for (let bar = 0; bar < bars; bar++) {
    const [first, end] = [bar, bar + 1].map((edge) => 1 + Math.floor((edge * moves) / bars));
    const [left, right] = [bar, bar + 1].map((edge) => Math.round((edge * width) / bars));
    const time = times.slice(first, end).reduce((most, each) => Math.max(most, each), 0);
    pen.fillRect(left, yOf(time), right - left - gap, height);
  }

  if (failure && times[failure.step] > 0) {
    // A move that ran out of time is barely over the limit on this scale, so its bar is made to stand out.
    const time = times[failure.step];
    const isOver = failure.allowed !== null && time >= failure.allowed;
    const top = Math.min(yOf(time), isOver ? yOf(limit ?? 0) - 4 * devicePixelRatio : height);
    const thick = Math.max(4 * devicePixelRatio, width / (moves || 1) - gap);
    pen.fillStyle = colour("bad");
    pen.fillRect(Math.max(0, (failure.step / (moves || 1)) * width - gap - thick), top, thick, height);
  }

  pen.font = `${10 * devicePixelRatio}px sans-serif`;
  pen.lineWidth = 3 * devicePixelRatio;
  pen.strokeStyle = colour("well");
  pen.textBaseline = "middle";
  /** @type {(time: number, label: string, ink: string, side: CanvasTextAlign) => void} */
  const level = (time, label, ink, side) => {
    const y = Math.round(yOf(time));
    const at = /** @type {const} */ ([
      side === "left" ? 8 : width - (failure ? 18 : 4) * devicePixelRatio,
      Math.max(y, 6 * devicePixelRatio),
    ]);
    pen.fillStyle = colour(ink);
    for (let x = 0; x < width; x += 6) pen.fillRect(x, y, 1, 1);
    pen.textAlign = side;
    pen.strokeText(label, ...at);
    pen.fillText(label, ...at);
  };
  for (let power = 1; power < decades; power += decades > 4 ? 2 : 1) {
    level(10 ** power, showTime(10 ** power), "muted", "right");
  }
  if (limit && yOf(limit) >= 0) level(limit, `limit ${showTime(limit)}`, "bad", "left");
}
