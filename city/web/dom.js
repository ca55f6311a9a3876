// Elements are made here and nowhere else. Whatever is given as a child is text, never markup.

/** @typedef {HTMLElement & Record<string, unknown>} Made */
const LISTENERS = ["onclick", "oninput", "onchange", "onsubmit"];

/**
 * `h("button.chip", {onclick}, "Text")`.
 * @param {string} name a tag, and its classes @param {Record<string, unknown> | null} [given] @param {Child[]} children
 */
export function h(name, given, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = /** @type {Made} */ (document.createElement(tag || "div"));
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(given ?? {})) {
    if (LISTENERS.includes(key)) element[key] = value;
    else if (key.startsWith("--")) element.style.setProperty(key, String(value));
    else if (key.startsWith("aria-") || (value !== false && value != null)) element.setAttribute(key, String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/** @param {Child} child @returns {Node[]} */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child == null || child === "") return [];
  return [child instanceof Node ? child : document.createTextNode(String(child))];
}

/** @param {Node} node */
const keyOf = (node) => node.nodeName + (node instanceof HTMLElement ? (node.dataset.key ?? "") : "");

/** Changes only what differs, so that the focus, a selection and what is being typed stay. @param {Element} parent @param {Child} content */
export function show(parent, content) {
  const fresh = nodesOf(content);
  const wanted = new Set(fresh.map(keyOf));
  for (const old of [...parent.childNodes]) if (!wanted.has(keyOf(old))) old.remove();
  const spare = [...parent.childNodes];
  for (const node of fresh) {
    const found = spare.findIndex((old) => keyOf(old) === keyOf(node));
    const next = spare[0] ?? null;
    const old = found < 0 ? node : spare.splice(found, 1)[0];
    if (found) parent.insertBefore(old, next);
    if (old instanceof HTMLElement && old !== node) renew(/** @type {Made} */ (old), /** @type {Made} */ (node));
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  }
  for (const old of spare) old.remove();
}

/** @param {Made} old @param {Made} fresh */
function renew(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of LISTENERS) old[name] = fresh[name];
  show(old, [...fresh.childNodes]);
  const isMirrored = old instanceof HTMLSelectElement || old.getAttribute("type") === "range";
  if (isMirrored && fresh.dataset.value !== old.value) old.value = fresh.dataset.value;
}

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {Event} event */
export const typed = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/** @type {string[]} */
let nextFocus = [];

/** After the next render, the focus goes to the first of these that is there. @param {string[]} selectors */
export function focusNext(...selectors) {
  nextFocus = selectors;
}

export function moveFocus() {
  nextFocus.map(find).find(Boolean)?.focus({ preventScroll: true });
  nextFocus = [];
}

/**
 * The options have keys, so that a list that is open keeps its place as others arrive.
 * @param {string} label @param {string} value @param {Iterable<string[]>} options each a value and its text
 * @param {(value: string) => void} onChoice
 */
export const chooser = (label, value, options, onChoice) =>
  h(
    "select",
    {
      "aria-label": label,
      "data-key": label,
      "data-value": value,
      onchange: (/** @type {Event} */ event) => onChoice(typed(event)),
    },
    [...options].map(([key, text]) => h("option", { value: key, "data-key": key, selected: key === value }, text)),
  );
