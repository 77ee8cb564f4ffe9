// Decides whether a key is for the player, or for the control that has the focus.

const ARROWS_ACROSS = ["ArrowLeft", "ArrowRight"];

/** Whether a pointer moved the focus last. A click leaves the focus on a control that needs no keys. */
let wasClicked = false;
addEventListener("pointerdown", () => (wasClicked = true), true);
addEventListener("keydown", ({ key }) => (wasClicked &&= key !== "Tab"), true);

/**
 * @param {Element} focused
 * @param {string} key
 */
function isOwnKey(focused, key) {
  if (key === " ") return !wasClicked && focused.matches("button, select, summary, [type=checkbox]");
  if (focused.matches("[type=number]")) return !/^[a-z]$/.test(key);
  if (focused.matches("select")) return !wasClicked;
  if (!focused.matches("pre, .scrolls")) return false;
  if (ARROWS_ACROSS.includes(key)) return focused.scrollWidth > focused.clientWidth;
  return ["Home", "End"].includes(key) && focused.scrollHeight > focused.clientHeight;
}

/**
 * Calls the action of each key that no control needs. Letters are named in lower case.
 * @param {(key: string, isShifted: boolean) => (() => void) | undefined} actionOf
 * @param {AbortSignal} signal Ends the listening.
 */
export function listenToKeys(actionOf, signal) {
  const obey = (/** @type {KeyboardEvent} */ event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = actionOf(key, event.shiftKey);
    if (!action || (event.target instanceof Element && isOwnKey(event.target, key))) return;
    // A browser presses a button or a checkbox when Space is released, so the release is prevented too.
    event.preventDefault();
    if (event.type === "keydown") action();
  };
  addEventListener("keydown", obey, { signal });
  addEventListener("keyup", obey, { signal });
}
