// The host's own screen: the queue, whatever is held, and the thaw.

/** @import { Own, SubmissionRow } from "report" */
/** @import { Screen } from "./parts.js" */
import { button, element, figures } from "../page/dom.js";
import { attempt, linkTo, outcomeLine, refill, showMoment } from "./parts.js";
import { tell } from "./server.js";
import { submissionList } from "./submissions.js";

/** @param {SubmissionRow} submission */
function heldItem({ id, entrant, task, hold }) {
  const link = element("a", { href: linkTo({ submission: id }), "data-key": id }, `#${id} of ${entrant} in ${task}`);
  return element("div", {}, link, element("pre", { class: "notice" }, hold));
}

/**
 * @param {(own: Own) => boolean} isFrozen
 * @returns {Screen}
 */
export function hostScreen(isFrozen) {
  const [hours, held, queue, controls] = [0, 1, 2, 3].map(() => element("div", { class: "stack" }));
  const line = outcomeLine();
  const reveal = async () => {
    const { revealed, thawed } = /** @type {{ revealed: { entrant: string, task: string } | null, thawed: boolean }} */ (await tell("host/reveal"));
    return [revealed && `Revealed ${revealed.task} of ${revealed.entrant}.`, thawed && "The table is thawed."].filter(Boolean).join(" ");
  };
  const thaw = async () => {
    if (!confirm("Show everyone all results? This cannot be undone.")) return "";
    await tell("host/thaw");
    return "The table is thawed.";
  };
  const card = (/** @type {string} */ name, /** @type {HTMLElement[]} */ ...children) =>
    element("section", { class: "card stack" }, element("h3", {}, name), ...children);
  const freeze = card("The freeze", controls, line);
  return {
    root: element("div", { class: "stack" }, card("The hours", hours), freeze, card("Held", held), card("The queue", queue)),
    update({ own }) {
      const [hasEnded, frozen] = [own.clock.phase === "ended", isFrozen(own)];
      const { start, freeze: from, end } = own.clock;
      const times = Object.entries({ Start: start, Freeze: from, End: end });
      refill(hours, own.clock, () => [figures(times.map(([name, time]) => [name, time === null ? "none" : showMoment(time)]))]);
      freeze.hidden = !frozen && !line.textContent;
      refill(controls, [frozen, hasEnded], () => [
        frozen && element("p", {}, "Each step reveals one task of the lowest entrant who has a frozen one. Show the public page to the room."),
        frozen &&
          element(
            "p",
            { class: "row" },
            button({ class: "primary", disabled: !hasEnded, "data-key": "step" }, () => attempt(line, reveal), "Reveal the next"),
            button({}, () => attempt(line, thaw), "Thaw all"),
          ),
      ]);
      const stuck = own.submissions.filter((one) => one.state === "held");
      refill(held, stuck, () => (stuck.length > 0 ? stuck.map(heldItem) : ["Nothing is held."]));
      const waiting = own.submissions.filter((one) => ["waiting", "building", "playing"].includes(one.state));
      refill(queue, waiting, () => (waiting.length > 0 ? submissionList(waiting, own) : ["Nothing is waiting."]));
    },
  };
}
