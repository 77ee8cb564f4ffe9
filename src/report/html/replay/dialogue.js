/** @import { Replay, Seat } from "report" */
import { button, element, fill, find, fromTemplate, part, setText } from "../page/dom.js";
import { clamp, showNumber, showTime } from "../page/format.js";
import { exchangeAt, puzzleSections } from "./exchange.js";
import { moveRow, moversAt } from "./moves.js";
import { drawTimes } from "./plots.js";
import { labelledName } from "./seats.js";
import { StderrBox } from "./stderr.js";

/** The largest view that is readable in a third of the panel. */
const NARROW_VIEW = { columns: 13, lines: 9 };

/**
 * Scrolls a view that is larger than its box so that the player's `@` is in the middle.
 * @param {HTMLElement} box
 */
function centreOnPlayer(box) {
  const lines = box.textContent.split("\n");
  const row = lines.findIndex((line) => line.includes("@"));
  if (row < 0) return;
  const columns = lines.reduce((most, line) => Math.max(most, line.length), 1);
  box.scrollLeft = (box.scrollWidth * lines[row].indexOf("@")) / columns - box.clientWidth / 2;
  box.scrollTop = (box.scrollHeight * (row + 1)) / lines.length - box.clientHeight / 2;
}

/** What passed between the game and one seat around a step, and how long each move took. */
export class Dialogue {
  /**
   * @param {Replay} replay
   * @param {Seat} seat
   * @param {(step: number) => void} seek
   */
  constructor(replay, seat, seek) {
    this.replay = replay;
    this.seat = seat;
    this.seek = seek;
    this.lastStep = seat.times.length - 1;
    this.isWalkedByGame = replay.map?.isWalkedByGame ?? false;
    this.root = fromTemplate(replay.style === "puzzle" ? "exchange" : "dialogue");
    this.root.prepend(element("b", { class: "whose" }, seat.program));
    if (replay.style === "puzzle") this.root.append(...puzzleSections(replay, seat));
    this.root.append(fromTemplate("leftovers"));
    this.stderr = new StderrBox(part(this.root, "stderr"), replay, seat);
    part(this.root, "extras").textContent = replay.extras.join("\n");
    part(this.root, "extras-part").hidden = replay.extras.length === 0;
    part(this.root, "unread").textContent = seat.unread;
    part(this.root, "unread-part").hidden = !seat.unread || seat.failure !== null;
    if (replay.map) this.#makeRoomForViews();
    this.#seekOnChoice(seek);
    this.plot = this.root.querySelector("canvas");
    this.plot?.addEventListener("click", ({ offsetX }) => {
      seek(Math.ceil((offsetX / part(this.root, "plot").clientWidth) * this.lastStep));
    });
    if (!this.plot) return;
    part(this.root, "times-part").hidden = !seat.times.some(Boolean);
    this.#offerSlowest(seek);
  }

  #makeRoomForViews() {
    const views = this.isWalkedByGame ? this.seat.received : this.seat.sent;
    const samples = [0, 1, this.lastStep >> 1, this.lastStep].map((step) =>
      this.replay.texts[views[step] ?? 0].trimEnd().split("\n"),
    );
    const lines = Math.max(...samples.map((sample) => sample.length));
    const columns = samples.flat().reduce((most, line) => Math.max(most, line.length), 1);
    const exchange = part(this.root, "exchange");
    exchange.style.setProperty("--lines", String(lines));
    exchange.style.setProperty("--columns", String(columns));
    exchange.classList.toggle("wide", columns > NARROW_VIEW.columns || lines > NARROW_VIEW.lines);
    exchange.classList.toggle("answers", this.isWalkedByGame);
    for (const name of this.isWalkedByGame ? ["wrote"] : ["before", "after"]) {
      part(this.root, name).classList.add("view");
    }
  }

  /** @param {(step: number) => void} seek */
  #seekOnChoice(seek) {
    const choose = (/** @type {Event} */ { target }) => {
      const step =
        target instanceof Element && target.closest("[data-step]")?.getAttribute("data-step");
      if (step) seek(Number(step));
    };
    // A mouse acts on press, as playing redraws the row before the click. A finger may only be scrolling.
    let isMouse = false;
    this.root.addEventListener("pointerdown", (event) => {
      isMouse = event.pointerType === "mouse";
      if (isMouse) choose(event);
    });
    this.root.addEventListener("click", (event) => isMouse || choose(event));
  }

  /** @param {(step: number) => void} seek */
  #offerSlowest(seek) {
    const { times } = this.seat;
    // The first move includes start-up, so it would nearly always be the slowest.
    const second = times.findIndex(Boolean) + 1;
    let slowest = second;
    for (let step = second; step <= this.lastStep; step++) {
      if (times[step] > times[slowest]) slowest = step;
    }
    const link = part(this.root, "slowest");
    link.textContent = `slowest after the first: ${showTime(times[slowest] ?? 0)}`;
    link.hidden = !times[slowest];
    link.addEventListener("click", () => seek(slowest));
  }

  drawPlot() {
    if (this.plot) drawTimes(this.plot, this.seat, this.replay.moveLimit);
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  #showText(name, text) {
    const box = part(this.root, name);
    if (!setText(box, text)) return;
    if (box.matches(".wide .view")) centreOnPlayer(box);
    else if (box.matches(".wrote:not(.view)")) box.scrollTop = box.scrollHeight;
  }

  /**
   * Says why the seat makes no move in a step, if it makes none, and returns whether it does.
   * @param {number} step
   */
  #explainIdleness(step) {
    const { seats } = this.replay;
    const { outAt, failure } = this.seat;
    const movers = moversAt(this.replay, step).map((index) => seats[index]);
    const isOut = outAt !== null && outAt < step;
    const isIdle = isOut || (movers.length > 0 && !movers.includes(this.seat));
    const note = part(this.root, "idle");
    note.hidden = !isIdle;
    if (!isOut) {
      fill(note, isIdle && `It waits while ${movers.map(labelledName).join(" and ")} ${movers.length > 1 ? "move" : "moves"}.`);
    } else if (!note.querySelector("button")) {
      const link = button({}, () => this.seek(outAt), `step ${showNumber(outAt)}`);
      fill(note, "This seat is out since ", link, failure?.step === outAt ? `: ${failure.verdict}.` : ".");
    }
    return isIdle;
  }

  /** @param {number} step */
  show(step) {
    const { replay, seat } = this;
    this.root.classList.toggle("has-failed", seat.failure?.step === step);
    this.stderr.show(step);
    if (replay.style === "puzzle") return;
    const isIdle = this.#explainIdleness(step);
    const [input, output] = isIdle ? ["", ""] : exchangeAt(replay, seat, step);
    this.root.classList.toggle("failing", seat.failure?.step === step);
    part(this.root, "exchange").classList.toggle("idle-step", isIdle);
    this.#showText("before", input);
    this.#showText("wrote", output);
    this.#showText("after", replay.texts[seat.sent[step]]);
    const pass = replay.passes.filter((start) => start <= step).length + 1;
    setText(part(this.root, "pass"), replay.passes.length > 0 ? `, pass ${pass} of ${replay.passes.length + 1}` : "");
    part(this.root, "cursor").style.left =
      `${(Math.max(0, step - 0.5) / (this.lastStep || 1)) * 100}%`;
    const most = this.root.matches(".failing, :has(.wide)") ? 3 : replay.map || replay.seats.length > 1 ? 5 : 11;
    const count = Math.min(most, this.lastStep + 1);
    const first = clamp(step - (count >> 1), 0, this.lastStep + 1 - count);
    const rows = Array.from({ length: count }, (_, row) => moveRow(replay, seat, first + row, step));
    fill(find(this.root, "tbody", HTMLElement), ...rows);
  }
}
