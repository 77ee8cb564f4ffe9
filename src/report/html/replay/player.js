/** @import { Replay } from "report" */
/** @import { Layers } from "./paint.js" */
import { element, figures, fill, find, fromTemplate, part, readLink } from "../page/dom.js";
import { clamp, showNumber } from "../page/format.js";
import { recall, remember } from "../page/storage.js";
import { Clock } from "./clock.js";
import { listenToKeys } from "./keys.js";
import { Pane } from "./pane.js";
import { drawMarks } from "./plots.js";
import { seatLanes } from "./seats.js";
import { MARK } from "./world.js";

const SPEEDS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000];
/** A match starts at the lowest speed that plays it within this many seconds. */
const PLAYING_TIME = 40;
/** Browsers refuse a flood of address changes, so the address changes at most once in this many ms. */
const LINK_PAUSE = 350;

// The address lags behind a playing replay, so the exact step is stored for a reload to use.
const [leftAt, reached] = recall("sessionStorage", "link")?.split(" ") ?? [];
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);
// The old page may still update its address after the reload has begun, so the two can differ.
const withoutPlace = (address = "") => address.replace(/[#&](step|show|seat)=[^&]*/g, "").replace(/#$/, "");
if (arrival?.type === "reload" && withoutPlace(leftAt) === withoutPlace(location.href)) {
  history.replaceState(null, "", reached);
}
remember("sessionStorage", "link", "");

/**
 * Plays one match, or two on the same case in step. The address holds the switches, and the step and
 * the seat once the reader has chosen them. Until then, a page that is written anew opens on its
 * own failure.
 */
export class Player {
  step = 0;
  /** @type {Layers} */
  layers = new Set();
  #clock = new Clock((steps) => this.#advance(steps));
  #listeners = new AbortController();
  #resizes = new ResizeObserver(() => this.#redraw());
  #linkTimer = 0;
  #hasChosenStep = false;
  #hasChosenSeat = false;

  /**
   * @param {HTMLElement} parent
   * @param {Replay[]} replays
   */
  constructor(parent, replays) {
    this.panes = replays.map((replay) => new Pane(replay, (step) => this.seek(step), (seat) => this.#chooseSeat(seat)));
    this.lastStep = Math.max(...this.panes.map((pane) => pane.lastStep));
    this.isPuzzle = replays[0].style === "puzzle";
    this.controls = fromTemplate("controls");
    this.slider = find(this.controls, ".slider", HTMLInputElement);
    this.stepBox = find(this.controls, ".step", HTMLInputElement);
    this.speedBox = find(this.controls, ".speed", HTMLSelectElement);
    this.switches = [...this.controls.querySelectorAll("input")].filter(
      (box) => box.type === "checkbox",
    );
    // With several seats the lanes show each one's end, so a strip is only for other marks.
    const needsStrip = (/** @type {Pane} */ { replay, walks }) =>
      replay.seats.length === 1 || walks.some(({ marks }) => marks.includes(MARK.treasure) || marks.includes(MARK.invalid));
    this.strips = this.panes.filter(needsStrip).map((pane) => ({ pane, canvas: element("canvas", { "aria-hidden": true }) }));
    this.offeredLayers = replays.flatMap(({ layers }) => layers);
    this.#fillControls(replays[0]);
    const kinds = [
      replays.length > 1 ? "pair" : "single",
      replays[0].map ? "mapped" : "unmapped",
      replays[0].seats.length > 1 ? "seated" : "alone",
    ];
    this.root = element(
      "div",
      { class: `player ${kinds.join(" ")}` },
      ...this.panes.map((pane) => pane.root),
    );
    if (!this.isPuzzle) this.root.append(this.controls);
    for (const node of this.root.querySelectorAll("[data-layer]")) {
      node.toggleAttribute("hidden", !this.offeredLayers.includes(node.getAttribute("data-layer") ?? ""));
    }
    parent.append(this.root);
    this.#listen();
    this.followLink();
  }

  /** @param {Replay} replay */
  #fillControls({ rules, seats }) {
    this.slider.max = this.stepBox.max = String(this.lastStep);
    part(this.controls, "last-step").textContent = showNumber(this.lastStep);
    const lanes = seatLanes(seats.length > 1 ? seats : [], this.lastStep, (seat, step) => {
      this.#chooseSeat(seat);
      this.seek(step);
    });
    fill(part(this.controls, "strips"), ...lanes, ...this.strips.map((strip) => strip.canvas));
    fill(part(this.controls, "rules"), figures(rules));
    fill(
      this.speedBox,
      ...SPEEDS.map((value) => element("option", { value }, `${showNumber(value)} steps/s`)),
    );
    const fitting = SPEEDS.findIndex((speed) => speed > 1 && speed * PLAYING_TIME >= this.lastStep);
    this.#setSpeed(fitting < 0 ? Infinity : fitting);
  }

  /**
   * What each key does. A button names its key in `data-key`.
   * @param {number} stride
   * @returns {Record<string, (() => void) | undefined>}
   */
  #actions(stride) {
    const zoom = (/** @type {number} */ factor) => () =>
      this.panes.forEach((pane) => pane.mapView?.zoomBy(factor));
    const pan = (/** @type {number} */ right, /** @type {number} */ down) => () =>
      this.panes.forEach((pane) => pane.mapView?.pan(right, down));
    const flip = (/** @type {string} */ name) => () =>
      this.offeredLayers.includes(name) && this.switches.find((box) => box.name === name)?.click();
    const faster = () => this.#setSpeed(this.speedBox.selectedIndex + 1);
    const seats = [...this.panes[0].replay.seats.keys()];
    return {
      ...Object.fromEntries(seats.map((seat) => [seat + 1, () => this.#chooseSeat(seat)])),
      " ": () => (this.#clock.isRunning ? this.seek(this.step) : this.#play()),
      ArrowLeft: () => this.seek(this.step - stride),
      ArrowRight: () => this.seek(this.step + stride),
      Home: () => this.seek(0),
      End: () => this.seek(this.lastStep),
      p: () => this.#seekMark(-1),
      n: () => this.#seekMark(1),
      "-": () => this.#setSpeed(this.speedBox.selectedIndex - 1),
      "+": faster,
      "=": faster,
      v: flip("view"),
      h: flip("heat"),
      r: flip("route"),
      i: zoom(1.5),
      o: zoom(1 / 1.5),
      f: zoom(0),
      w: pan(0, -1),
      a: pan(-1, 0),
      s: pan(0, 1),
      d: pan(1, 0),
    };
  }

  #listen() {
    const { signal } = this.#listeners;
    for (const control of this.controls.querySelectorAll("[data-key]")) {
      control.addEventListener("click", () => this.#actions(1)[control.getAttribute("data-key") ?? ""]?.());
    }
    for (const box of this.switches) {
      box.addEventListener("change", () => {
        this.layers[box.checked ? "add" : "delete"](box.name);
        this.#show();
        this.#writeLink();
      });
    }
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    // The slider jumps to a touch at once. If the touch turns into scrolling, the slider jumps back.
    let touchedAt = 0;
    this.slider.addEventListener("pointerdown", () => (touchedAt = this.step));
    this.slider.addEventListener("pointercancel", () => this.seek(touchedAt));
    this.stepBox.addEventListener("focus", () => this.#clock.isRunning && this.seek(this.step));
    this.stepBox.addEventListener("change", () => this.seek(this.stepBox.valueAsNumber || 0));
    this.speedBox.addEventListener("change", () => this.#setSpeed(this.speedBox.selectedIndex));
    if (!this.isPuzzle) {
      listenToKeys((key, isShifted) => this.#actions(isShifted ? 10 : 1)[key], signal);
      const keepLink = () => remember("sessionStorage", "link", `${location.href} ${this.#linkForReload()}`);
      addEventListener("pagehide", keepLink, { signal });
    }
    addEventListener("themechange", () => this.#redraw(), { signal });
    this.#resizes.observe(this.root);
    for (const canvas of this.root.querySelectorAll("canvas")) this.#resizes.observe(canvas);
  }

  /** Goes to the step in the address, or else to where the match went wrong, or else to its end. */
  followLink() {
    const link = readLink();
    this.layers = new Set(link.get("show")?.split(" ").filter((name) => this.offeredLayers.includes(name)));
    for (const box of this.switches) box.checked = this.layers.has(box.name);
    const step = Number.parseInt(link.get("step") ?? "", 10);
    clearTimeout(this.#linkTimer);
    this.#linkTimer = 0;
    this.#clock.stop();
    const [first] = this.panes;
    first.chooseSeat(Number(link.get("seat") ?? first.replay.seat + 1) - 1);
    this.#hasChosenStep = !Number.isNaN(step) && !this.isPuzzle;
    this.#hasChosenSeat = false;
    const opening = link.has("seat")
      ? (first.seat.outAt ?? this.lastStep)
      : Math.max(...this.panes.map(({ replay }) => replay.step));
    this.step = this.#hasChosenStep ? clamp(step, 0, this.lastStep) : opening;
    this.#redraw();
  }

  /** @param {number} seat */
  #chooseSeat(seat) {
    for (const pane of this.panes) pane.chooseSeat(seat);
    this.#hasChosenSeat = true;
    this.#redraw();
    this.#writeLink();
  }

  /** @param {number} step */
  seek(step) {
    this.#clock.stop();
    this.step = clamp(Math.round(step), 0, this.lastStep);
    this.#hasChosenStep = true;
    this.#show();
    this.#writeLink();
  }

  close() {
    this.#clock.stop();
    this.#listeners.abort();
    this.#resizes.disconnect();
    clearTimeout(this.#linkTimer);
    this.root.remove();
  }

  #play() {
    if (this.step === this.lastStep) this.step = 0;
    this.#hasChosenStep = true;
    this.#clock.start();
    this.#show();
  }

  /** @param {number} steps */
  #advance(steps) {
    this.step += steps;
    if (this.step >= this.lastStep) return this.seek(this.lastStep);
    this.#show();
    this.#writeLink();
  }

  /** @param {number} index */
  #setSpeed(index) {
    this.speedBox.selectedIndex = clamp(index, 0, SPEEDS.length - 1);
    this.#clock.speed = Number(this.speedBox.value);
  }

  /** @param {1 | -1} direction */
  #seekMark(direction) {
    for (let step = this.step + direction; step >= 0 && step <= this.lastStep; step += direction) {
      const isMarked = (/** @type {Pane} */ { seat: { walk }, replay: { seats, passes } }) =>
        (walk?.marks[step] ?? MARK.none) !== MARK.none || seats.some(({ end }) => end === step) || passes.includes(step);
      if (this.panes.some(isMarked)) {
        this.seek(step);
        return;
      }
    }
  }

  /** The address of what is on show. */
  link(hasStep = true) {
    const { seat, replay } = this.panes[0];
    const link = readLink();
    const hasSeat = replay.seats.length > 1 && (hasStep || this.#hasChosenSeat);
    if (hasSeat) link.set("seat", String(replay.seats.indexOf(seat) + 1));
    return this.withPlace(`#${link}`, hasStep);
  }

  /** A look at another seat is no choice of a step, so it does not outlast a reload. */
  #linkForReload() {
    const link = new URLSearchParams(this.link(this.#hasChosenStep).slice(1));
    if (this.#hasChosenSeat && !this.#hasChosenStep) link.delete("seat");
    return `#${link}`;
  }

  /**
   * Adds the switches to an address, and the step unless the reader has yet to choose one.
   * @param {string} address
   */
  withPlace(address, hasStep = this.#hasChosenStep) {
    const link = new URLSearchParams(address.slice(1));
    if (hasStep) link.set("step", String(this.step));
    if (this.layers.size > 0) link.set("show", [...this.layers].join(" "));
    else link.delete("show");
    return `#${link}`;
  }

  #writeLink() {
    const from = location.hash;
    this.#linkTimer ||= setTimeout(() => {
      this.#linkTimer = 0;
      if (location.hash === from) history.replaceState(null, "", this.link(this.#hasChosenStep));
    }, LINK_PAUSE);
  }

  #show() {
    for (const pane of this.panes) pane.show(this.step, this.layers);
    this.slider.value = this.stepBox.value = String(this.step);
    part(this.controls, "play").textContent = this.#clock.isRunning ? "Pause" : "Play";
    part(this.controls, "link").setAttribute("href", this.link());
  }

  #redraw() {
    for (const { canvas, pane } of this.strips) drawMarks(canvas, pane.seat, this.lastStep);
    for (const pane of this.panes) pane.dialogue.drawPlot();
    this.#show();
  }
}
