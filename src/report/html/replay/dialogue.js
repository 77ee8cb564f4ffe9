/** @import { Replay, Seat } from "report" */
import { element, fill, find, fromTemplate, part, setText } from "../page/dom.js";
import { clamp, showNumber, showTime } from "../page/format.js";
import { drawTimes } from "./plots.js";
import { StderrBox } from "./stderr.js";
import { MARK } from "./world.js";

const MOVE_LINES = 50;
/** The largest view that is readable in a third of the panel. */
const NARROW_VIEW = { columns: 13, lines: 9 };
const MARK_WORDS = {
  [MARK.treasure]: "◆ treasure",
  [MARK.invalid]: "✕ invalid",
  [MARK.out]: "✕ out",
};

/** @param {string} text */
function oneLine(text) {
  return text.slice(0, 200).replace(/\n$/, "").replaceAll("\n", " ↵ ");
}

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
    this.lastStep = seat.times.length - 1;
    this.isWalkedByGame = replay.map?.isWalkedByGame ?? false;
    this.root = fromTemplate(replay.style === "puzzle" ? "exchange" : "dialogue");
    this.root.prepend(element("b", { class: "whose" }, seat.program));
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
   * What the seat was sent for a step's move, and what it wrote.
   * @param {number} step
   */
  #exchange(step) {
    const { texts } = this.replay;
    const { sent, received, opening, unread, failure } = this.seat;
    const hasFailed = failure?.step === step;
    if (received[step] === 0 && !hasFailed && this.replay.seats.length > 1) return ["", ""];
    // Under an outside judge each line is a step, so several steps may answer one input.
    let before = step - 1;
    while (before > 0 && sent[before] === 0 && step - before < MOVE_LINES) before--;
    const lines = received.slice(before + 1, step + 1).map((index) => texts[index]);
    return [before < 0 ? opening : texts[sent[before]], lines.join("") + (hasFailed ? unread : "")];
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  #showText(name, text) {
    const box = part(this.root, name);
    if (setText(box, text) && box.matches(".wide .view")) centreOnPlayer(box);
  }

  /** @param {number} step */
  show(step) {
    const [input, output] = this.#exchange(step);
    this.root.classList.toggle("failing", this.seat.failure?.step === step);
    this.#showText("before", input);
    this.#showText("wrote", output);
    this.stderr.show(step);
    if (this.replay.style === "puzzle") return;
    this.#showText("after", this.replay.texts[this.seat.sent[step]]);
    part(this.root, "cursor").style.left =
      `${(Math.max(0, step - 0.5) / (this.lastStep || 1)) * 100}%`;
    const most = this.root.matches(".failing, :has(.wide)") ? 3 : this.replay.map ? 5 : 11;
    const count = Math.min(most, this.lastStep + 1);
    const first = clamp(step - (count >> 1), 0, this.lastStep + 1 - count);
    const rows = Array.from({ length: count }, (_, row) => this.#moveRow(first + row, step));
    fill(find(this.root, "tbody", HTMLElement), ...rows);
  }

  /**
   * @param {number} step
   * @param {number} current
   */
  #moveRow(step, current) {
    const { texts } = this.replay;
    const { received, sent, times, walk, failure } = this.seat;
    const move = this.isWalkedByGame ? sent[step - 1] : received[step];
    const mark = walk?.marks[step] ?? MARK.none;
    let result = walk
      ? element("td", { class: `mark-${mark}` }, MARK_WORDS[mark])
      : element("td", { class: "line muted" }, `→ ${oneLine(texts[sent[step]])}`);
    if (failure?.step === step) result = element("td", { class: "mark-x" }, `✕ ${failure.verdict}`);
    return element(
      "tr",
      { "data-step": step, "aria-current": step === current && "step" },
      element("th", { scope: "row" }, showNumber(step)),
      element("td", { class: "line" }, step === 0 ? "(start)" : oneLine(texts[move])),
      result,
      element("td", { class: "muted" }, times[step] > 0 && showTime(times[step])),
    );
  }
}
