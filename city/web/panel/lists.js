// Long lists. Each shows its start, says how much is left, and has a button for more.

import { h } from "../dom.js";
import { changed } from "../store.js";
import { grouped } from "../words.js";

const STEP = 200;
/** How many items the person has asked to see, by list. @type {Map<string, number>} */
const shown = new Map();

/** @param {string} key @param {number} atFirst */
export const shownOf = (key, atFirst) => shown.get(key) ?? atFirst;

/** @param {string} key @param {number} count how many are shown @param {number} total */
export function moreButton(key, count, total) {
  const onclick = () => {
    shown.set(key, count + STEP);
    changed();
  };
  return (
    count < total &&
    h(
      "p.note.more",
      { "data-key": "more" },
      `${grouped(count)} of ${grouped(total)}`,
      h("button", { onclick }, total - count > STEP ? `Show ${STEP} more` : "Show all"),
    )
  );
}

/** @template Item @param {string} key @param {Item[]} items @param {(item: Item) => Child} view @returns {Child[]} */
export function longList(key, items, view, atFirst = 10) {
  const some = items.slice(0, shownOf(key, atFirst));
  return items.length ? [some.map((item) => view(item)), moreButton(key, some.length, items.length)] : [];
}
