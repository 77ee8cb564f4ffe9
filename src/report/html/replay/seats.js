/** @import { Seat } from "report" */
import { button, element } from "../page/dom.js";
import { seatColour, showNumber, verdictBadge } from "../page/format.js";

/** @param {number} rank From 1 to 8. */
function ordinal(rank) {
  return `${rank}${["st", "nd", "rd"][rank - 1] ?? "th"}`;
}

/** @param {Seat} seat */
export function labelledName({ program, label }) {
  return label ? `${program} (${label})` : program;
}

/**
 * A button for each seat, with its colour, its label and its rank.
 * @param {Seat[]} seats
 * @param {(seat: number) => void} choose
 */
export function seatChooser(seats, choose) {
  const buttons = seats.map(({ program, label, result }, seat) =>
    button(
      { style: `--seat: var(--${seatColour(seat)})`, title: `Show seat ${seat + 1} (${seat + 1})` },
      () => choose(seat),
      element("i", {}, String(seat + 1)),
      element("b", {}, program),
      label && element("span", { class: "label" }, label),
      result?.rank ? element("span", { class: "muted place-won" }, ordinal(result.rank)) : null,
      result && result.verdict !== "accepted" && verdictBadge(result.verdict),
    ),
  );
  return element("div", { class: "row seats", role: "group", "aria-label": "Seats" }, ...buttons);
}

/**
 * A lane above the slider for each seat, which runs to a button at the seat's end.
 * @param {Seat[]} seats
 * @param {number} lastStep
 * @param {(seat: number, step: number) => void} goTo
 */
export function seatLanes(seats, lastStep, goTo) {
  return seats.map((seat, index) => {
    const { end, outAt, failure } = seat;
    const how = failure?.step === end ? failure.verdict : outAt === null ? "last move" : "out";
    const words = `${labelledName(seat)}: ${how} at step ${showNumber(end ?? 0)}`;
    const reach = (end ?? lastStep) / (lastStep || 1);
    const attributes = { class: outAt !== null && "out", title: words, "aria-label": words };
    return element(
      "div",
      { class: "lane", style: `--seat: var(--${seatColour(index)}); --reach: ${reach}` },
      end !== null && button(attributes, () => goTo(index, end), String(index + 1)),
    );
  });
}
