// Keeps the reader's place while a live page replaces its tables.

/** Each table's order, each grid's page and each plot's choice, by a name that outlasts updates. */
const choices = new Map();

/**
 * The state of one part of the page: the one that it had before the last update, or else `initial`.
 * @template {object} State
 * @param {string} name
 * @param {State} initial
 * @returns {State}
 */
export function keptState(name, initial) {
  if (!choices.has(name)) choices.set(name, initial);
  return choices.get(name);
}

/**
 * Calls `rebuild`, which replaces what is in `root`, and then restores the scrolling and the focus.
 * @param {HTMLElement} root
 * @param {() => void} rebuild
 */
export function keepingPlace(root, rebuild) {
  const all = (/** @type {string} */ selector) => [
    ...root.querySelectorAll(`:scope > :not([hidden]) :is(${selector})`),
  ];
  const focusable = "a, button, input, select, td";
  const focused = all(focusable).findIndex((node) => node === document.activeElement);
  const offsets = all(".scroller").map((box) => ({ left: box.scrollLeft, top: box.scrollTop }));
  const top = scrollY;
  rebuild();
  all(".scroller").forEach((box, index) => box.scrollTo(offsets[index]));
  const node = all(focusable)[focused];
  if (node instanceof HTMLTableCellElement) node.tabIndex = 0;
  if (node instanceof HTMLElement) node.focus({ preventScroll: true });
  scrollTo(0, top);
}
