/** @import { Seat } from "report" */
import { button, element } from "../page/dom.js";
import { seatColour, verdictBadge } from "../page/format.js";

/** @param {number} rank From 1 to 8. */
function ordinal(rank) {
  return `${rank}${["st", "nd", "rd"][rank - 1] ?? "th"}`;
}

/**
 * A button for each seat, with its colour and its rank.
 * @param {Seat[]} seats
 * @param {(seat: number) => void} choose
 */
export function seatChooser(seats, choose) {
  const buttons = seats.map(({ program, result }, seat) =>
    button(
      { style: `--seat: var(--${seatColour(seat)})`, title: `Show seat ${seat + 1} (${seat + 1})` },
      () => choose(seat),
      element("i", {}, String(seat + 1)),
      element("b", {}, program),
      result?.rank ? element("span", { class: "muted place-won" }, ordinal(result.rank)) : null,
      result && result.verdict !== "accepted" && verdictBadge(result.verdict),
    ),
  );
  return element("div", { class: "row seats", role: "group", "aria-label": "Seats" }, ...buttons);
}
