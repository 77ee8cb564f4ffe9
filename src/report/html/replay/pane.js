/** @import { Layers, Replay, Seat } from "./types.js" */
import { element, figures } from "../page/dom.js";
import { showMemory, showNumber, showTime, verdictBadge } from "../page/format.js";
import { Dialogue } from "./dialogue.js";
import { Stage } from "./stage.js";
import { caseCard } from "./tables.js";
import { World } from "./world.js";

/**
 * A verdict's message. Lines after the first may draw a place, so they keep their columns.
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
 */
function paneHeading({ game, caseName, cut }, { program, result }) {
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
    element("h2", {}, program),
    result
      ? verdictBadge(result.verdict)
      : element("span", { class: "badge warning" }, "! no verdict"),
    element("span", { class: "muted" }, [game, caseName].filter(Boolean).join(" · ")),
  );
  return element(
    "header",
    { class: "heading" },
    element("div", {}, title, result && messageBlock(result.message)),
    figures(pairs),
    cut && element("p", { class: "notice" }, `This replay stops early: ${cut}.`),
  );
}

/** One match within the player. */
export class Pane {
  /**
   * @param {Replay} replay
   * @param {(step: number) => void} seek
   */
  constructor(replay, seek) {
    this.replay = replay;
    this.seat = replay.seats[0];
    this.lastStep = this.seat.times.length - 1;
    const walks = replay.seats.flatMap(({ walk }) => walk ?? []);
    this.stage = replay.map && new Stage(new World(replay.map, walks, 0));
    this.dialogue = new Dialogue(replay, this.seat, seek);
    this.root = element(
      "section",
      { class: "pane", "aria-label": this.seat.program },
      paneHeading(replay, this.seat),
      this.stage?.root ?? caseCard(replay),
      this.dialogue.root,
    );
  }

  /**
   * @param {number} wanted A match that is over by then stays on its last step.
   * @param {Layers} layers
   */
  show(wanted, layers) {
    const step = Math.min(wanted, this.lastStep);
    this.stage?.world.seek(step);
    this.stage?.draw(layers);
    this.dialogue.show(step);
  }
}
