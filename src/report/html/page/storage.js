// What a page remembers. A browser may refuse to store anything, and the page then forgets.

/**
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} name
 * @param {string} value
 */
export function remember(store, name, value) {
  try {
    window[store].setItem(`referee-${name}`, value);
  } catch {
    // Nothing depends on it.
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} name
 */
export function recall(store, name) {
  try {
    return window[store].getItem(`referee-${name}`);
  } catch {
    return null;
  }
}
