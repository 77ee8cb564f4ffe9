/** @import { Replay, Seat } from "report" */
/** @import { Layers } from "./paint.js" */
import { element, figures } from "../page/dom.js";
import { seatColour, showMemory, showNumber, showTime, verdictBadge } from "../page/format.js";
import { Dialogue } from "./dialogue.js";
import { PictureCard } from "./pictures.js";
import { labelledName, seatChooser } from "./seats.js";
import { MapView } from "./map.js";
import { caseCard } from "./tables.js";
import { World } from "./world.js";

/**
 * A verdict's message. Lines after the first may be a diagram, so they keep their columns.
 * @param {string} message
 */
export function messageBlock(message) {
  const [first, ...rest] = message.split("\n");
  const more = rest.length > 0 && element("pre", { tabindex: 0 }, rest.join("\n"));
  return element("div", { class: "message" }, element("p", {}, first), more);
}

/**
 * @param {Replay} replay
 * @param {Seat} seat
 * @param {HTMLElement | false} chooser The buttons for the seats, if there are several.
 */
function paneHeading({ game, caseName, cut, result: matchResult }, seat, chooser) {
  const { result } = seat;
  /** @type {[string, string][]} */
  const pairs = [];
  if (result) {
    pairs.push(["score", result.score]);
    for (const [name, value] of result.details) {
      pairs.push([
        name.replaceAll("_", " "),
        /^\d{4,15}$/.test(value) ? showNumber(Number(value)) : value,
      ]);
    }
  }
  if (result?.usage) {
    pairs.push(["CPU", showTime(result.usage.cpu_us)]);
    pairs.push(["memory", showMemory(result.usage.peak_memory_bytes)]);
  }
  const title = element(
    "div",
    { class: "row" },
    chooser ? matchResult && element("h2", { class: "result" }, matchResult) : element("h2", {}, labelledName(seat)),
    result
      ? !chooser && verdictBadge(result.verdict)
      : element("span", { class: "badge warning" }, "! no verdict"),
    element("span", { class: "muted" }, [game, caseName].filter(Boolean).join(" · ")),
  );
  return element(
    "header",
    { class: "heading" },
    element("div", {}, title, chooser, result && messageBlock(result.message)),
    figures(pairs),
    cut && element("p", { class: "notice" }, `This replay stops early: ${cut}.`),
  );
}

/** One match within the player, as one of its seats saw it. */
export class Pane {
  /**
   * @param {Replay} replay
   * @param {(step: number) => void} seek
   * @param {(seat: number) => void} onChoice Is called when the reader chooses another seat.
   */
  constructor(replay, seek, onChoice) {
    this.replay = replay;
    this.seek = seek;
    this.seat = replay.seats[replay.seat];
    this.lastStep = this.seat.times.length - 1;
    this.walks = replay.seats.flatMap(({ walk }) => walk ?? []);
    this.mapView = replay.map && new MapView(new World(replay.map, this.walks, replay.seat));
    this.picture = replay.pictures.length > 0 ? new PictureCard(replay) : undefined;
    this.chooser = replay.seats.length > 1 && seatChooser(replay.seats, onChoice);
    this.heading = paneHeading(replay, this.seat, this.chooser);
    this.dialogue = new Dialogue(replay, this.seat, seek);
    this.root = element(
      "section",
      { class: "pane", "aria-label": replay.seats.map(({ program }) => program).join(", ") },
      this.heading,
      this.mapView?.root ?? caseCard(replay, this.picture?.root),
      this.dialogue.root,
    );
    this.#markSeat(replay.seat);
  }

  /** @param {number} index A seat, from 0. A seat that the match lacks is ignored. */
  chooseSeat(index) {
    const { replay, heading, dialogue } = this;
    if (!replay.seats[index] || replay.seats[index] === this.seat) return;
    const focused = document.activeElement;
    this.seat = replay.seats[index];
    this.heading = paneHeading(replay, this.seat, this.chooser);
    this.dialogue = new Dialogue(replay, this.seat, this.seek);
    heading.replaceWith(this.heading);
    dialogue.root.replaceWith(this.dialogue.root);
    if (replay.map) this.mapView?.follow(new World(replay.map, this.walks, index));
    this.#markSeat(index);
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }

  /** @param {number} index */
  #markSeat(index) {
    if (!this.chooser) return;
    this.root.style.setProperty("--seat", `var(--${seatColour(index)})`);
    [...this.chooser.children].forEach((node, seat) => (node.ariaPressed = String(seat === index)));
  }

  /**
   * @param {number} wanted The step to show. A match that has ended before that stays on its last step.
   * @param {Layers} layers
   */
  show(wanted, layers) {
    const step = Math.min(wanted, this.lastStep);
    this.mapView?.world.seek(step);
    this.mapView?.draw(layers);
    this.picture?.show(step);
    this.dialogue.show(step);
  }
}
