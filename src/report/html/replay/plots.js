// The two strips that span a match. Each is drawn once for a size and a theme.

/** @import { Replay } from "./types.js" */
import { showTime } from "../page/format.js";
import { colour } from "../page/theme.js";
import { freshCanvas, traceCross, traceDiamond } from "./canvas.js";
import { MARK } from "./world.js";

/** Half the slider's thumb, in CSS pixels: where its track begins. */
const THUMB_RADIUS = 8;

/**
 * The treasure, the invalid moves and the end of one match, above the slider.
 * @param {HTMLCanvasElement} canvas
 * @param {string} marks
 * @param {number} lastStep The slider's, which may be a longer match's.
 */
export function drawMarks(canvas, marks, lastStep) {
  const pen = freshCanvas(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  const track = canvas.clientWidth - 2 * THUMB_RADIUS;
  const xOf = (/** @type {number} */ step) => THUMB_RADIUS + (step / (lastStep || 1)) * track;
  const y = canvas.clientHeight / 2;
  pen.fillStyle = colour("line");
  pen.fillRect(THUMB_RADIUS, y - 1, xOf(marks.length - 1) - THUMB_RADIUS, 2);
  pen.fillRect(xOf(marks.length - 1) - 1, y - 5, 2, 10);
  pen.lineWidth = 1.5;
  pen.strokeStyle = colour("bad");
  for (let step = 0, clearFrom = 0; step < marks.length; step++) {
    if (marks[step] !== MARK.invalid || xOf(step) < clearFrom) continue;
    traceCross(pen, xOf(step), y, 3);
    pen.stroke();
    clearFrom = xOf(step) + 5;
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
 * @param {Replay} replay
 */
export function drawTimes(canvas, { times, moveLimit }) {
  const pen = freshCanvas(canvas);
  const { width, height } = canvas;
  const moves = times.length - 1;
  const slowest = times.reduce((most, time) => Math.max(most, time), 10);
  const decades = Math.log10(slowest) + 0.4;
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

  pen.font = `${10 * devicePixelRatio}px sans-serif`;
  pen.lineWidth = 3 * devicePixelRatio;
  pen.strokeStyle = colour("well");
  pen.textBaseline = "middle";
  /** @type {(time: number, label: string, ink: string, side: CanvasTextAlign) => void} */
  const level = (time, label, ink, side) => {
    const y = Math.round(yOf(time));
    const at = /** @type {const} */ ([
      side === "left" ? 8 : width - 4,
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
  if (moveLimit && yOf(moveLimit) >= 0)
    level(moveLimit, `limit ${showTime(moveLimit)}`, "bad", "left");
}
