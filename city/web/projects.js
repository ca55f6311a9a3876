// Each project's colour, hat and house.

import { accessoryOf } from "./art/people.js";
import { hash } from "./art/pixels.js";
import { secondsOf } from "./clock.js";
import { HOUSES_IN_A_ROW, MAX_HOUSE_ROWS } from "./scene/map.js";
import { store } from "./store.js";

const COLORS = [
  "#e5574f",
  "#4d8fe8",
  "#f0a132",
  "#9b6be0",
  "#2fb5a3",
  "#ee77b0",
  "#7fb83c",
  "#5565d0",
  "#d9703a",
  "#45bde0",
  "#c2508f",
  "#d6bd35",
];

/** By the hash of a project's path. The browser remembers them. @type {Record<number, number>} */
const colors = JSON.parse(localStorage.getItem("colors") ?? "{}");
/** Those that have a house, in the street's order. @type {string[]} */
export let street = [];
let settledFor = /** @type {unknown[]} */ ([]);

/** @param {Inhabitant[]} inhabitants */
export function settle(inhabitants) {
  const { projects } = store.state;
  if (settledFor[0] === projects && settledFor[1] === inhabitants) return;
  settledFor = [projects, inhabitants];
  const live = inhabitants.flatMap((who) => (who.project && who.building ? [who.project] : [])).sort();
  const lastAt = new Map(projects.map((each) => [each.project, secondsOf(each.last_activity_at)]));
  for (const project of live) lastAt.set(project, 1e12);
  const byAge = [...lastAt].sort((one, other) => other[1] - one[1]).map(([project]) => project);
  const rows = Math.min(MAX_HOUSE_ROWS, Math.max(1, Math.ceil(new Set(live).size / HOUSES_IN_A_ROW)));
  const housed = new Set(byAge.slice(0, rows * HOUSES_IN_A_ROW));
  street = [...lastAt.keys()].filter((project) => housed.has(project));
}

/** A project keeps the colour that it first gets, which is the rarest in the street. @param {string | null} project */
export function colorOf(project) {
  const key = hash(project ?? "");
  if (!(key in colors)) {
    const taken = street.map((each) => colors[hash(each)]);
    const uses = (/** @type {number} */ color) => taken.filter((each) => each === color).length;
    [colors[key]] = COLORS.map((_, step) => (key + step) % COLORS.length).sort((one, other) => uses(one) - uses(other));
    localStorage.setItem("colors", JSON.stringify(colors));
  }
  return COLORS[colors[key]];
}

/** @param {Inhabitant} who @returns {Look} */
export const lookOf = (who) => ({
  color: colorOf(who.project),
  hat: (hash(who.project ?? "") >> 5) % 4,
  seed: hash(who.session_id) % 30, // Agents take after their session, and so share sprites.
  accessory: who.type ? accessoryOf(who.type) : "",
});

/** Which of the kinds of house it has. @param {string} project */
export const styleOf = (project) => hash(project) % 12;
