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

const FOCUSABLE = "a[href], button, input, select, .grid td";

/**
 * The `data-place` of a node and of each of its ancestors, outermost first. Those name a table, an
 * entrant's row and a column, and so lead to the same thing however the ranks have changed.
 * @param {Element | null} node
 * @returns {string[]}
 */
function pathTo(node) {
  const named = node?.closest("[data-place]");
  return named ? [...pathTo(named.parentElement), named.getAttribute("data-place") ?? ""] : [];
}

/**
 * Follows a path as far as it still leads.
 * @param {HTMLElement} root
 * @param {string[]} path
 */
function followPath(root, path) {
  let reached = root;
  for (const [depth, name] of path.entries()) {
    const candidates = [...reached.querySelectorAll(`[data-place="${CSS.escape(name)}"]`)];
    const next = candidates.find((node) => pathTo(node).length === depth + 1);
    if (!(next instanceof HTMLElement)) return { reached, isWhole: false };
    reached = next;
  }
  return { reached, isWhole: true };
}

/** @param {Element} node */
function focusablesIn(node) {
  return node.matches(FOCUSABLE) ? [node] : [...node.querySelectorAll(FOCUSABLE)];
}

/**
 * Returns a function that gives the focus back, or to what has since taken the focused node's place.
 * @param {HTMLElement} root
 */
export function noteFocus(root) {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || !root.contains(focused)) return () => {};
  const path = pathTo(focused);
  const position = focusablesIn(focused.closest("[data-place]") ?? root).indexOf(focused);
  const successor = () => {
    const { reached, isWhole } = followPath(root, path);
    // If the entrant's row has gone, the table takes the focus, so that no key acts on someone else.
    const same = isWhole ? focusablesIn(reached)[position] : undefined;
    return same ?? reached.closest("tr")?.querySelector(FOCUSABLE) ?? reached;
  };
  return () => {
    const node = focused.isConnected ? focused : successor();
    if (!(node instanceof HTMLElement) || node === root) return;
    if (node.tabIndex < 0) node.tabIndex = -1;
    node.focus({ preventScroll: true });
  };
}

/**
 * Returns a function that restores the scrolling and the focus, once what is in `root` was replaced.
 * @param {HTMLElement} root
 */
export function notePlace(root) {
  const boxes = [...root.querySelectorAll(".scroller")].filter((box) => box.scrollLeft || box.scrollTop);
  const offsets = boxes.map((box) => ({ path: pathTo(box), left: box.scrollLeft, top: box.scrollTop }));
  const [top, restoreFocus] = [scrollY, noteFocus(root)];
  return () => {
    for (const { path, ...offset } of offsets) {
      const { reached, isWhole } = followPath(root, path);
      if (isWhole) reached.scrollTo(offset);
    }
    restoreFocus();
    scrollTo(0, top);
  };
}

/** Waits until no drop-down list is open, since replacing one would choose whatever it highlights. */
export async function listsClosed() {
  // Inside `:is`, a browser that does not know `:open` finds nothing, and does not throw.
  while (document.querySelector(":is(select:open)")) await new Promise((resume) => setTimeout(resume, 100));
}

/**
 * Leaves alone what has not changed, so that an update neither closes a menu nor drops a selection.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
export function renew(parent, children) {
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastElementChild?.remove();
}
