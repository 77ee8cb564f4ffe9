// Text reaches the page only through these, as text nodes: nothing is ever parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * Replaces an element's children, passing over the absent ones.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * Says whether the text is new. Left alone, the same text keeps its selection and costs no layout.
 * @param {HTMLElement} node
 * @param {string} text
 */
export function setText(node, text) {
  const isNew = node.textContent !== text;
  if (isNew) node.textContent = text;
  return isNew;
}

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function withContents(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) node.setAttribute(name, String(value));
  }
  fill(node, ...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  return withContents(document.createElement(tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {() => void} act
 * @param {Child[]} children
 */
export function button(attributes, act, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", act);
  return node;
}

/**
 * @template {Element} E
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => E} kind
 */
export function find(root, selector, kind) {
  const node = root.querySelector(selector);
  if (!(node instanceof kind)) throw new Error(`the page has no ${selector}`);
  return node;
}

/**
 * @param {ParentNode} root
 * @param {string} name A class.
 */
export function part(root, name) {
  return find(root, `.${name}`, HTMLElement);
}

/** @param {string} id */
export function fromTemplate(id) {
  const { content } = find(document, `template#${id}`, HTMLTemplateElement);
  return find(document.importNode(content, true), "*", HTMLElement);
}

/**
 * @param {string} id
 * @returns {unknown}
 */
export function pageData(id) {
  return JSON.parse(find(document, `script#${id}`, HTMLScriptElement).text);
}

/**
 * Labelled values, side by side.
 * @param {[string, string][]} pairs
 */
export function figures(pairs) {
  const items = pairs.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value)),
  );
  return element("dl", { class: "figures" }, ...items);
}

/** What the address says after its `#`. */
export function readLink() {
  return new URLSearchParams(location.hash.slice(1));
}
