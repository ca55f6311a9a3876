// Each project's colour, hat and house.

import { accessoryOf } from "./art/people.js";
import { hash } from "./art/pixels.js";
import { HOUSES_IN_A_ROW, MAX_HOUSE_ROWS } from "./scene/map.js";
import { store } from "./store.js";
import { secondsOf } from "./words.js";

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

/** @type {Map<string, number>} */
let colors = new Map();
/** Those that have a house, in the street's order. @type {string[]} */
export let street = [];
let settledFor = /** @type {unknown[]} */ ([]);

/** The oldest projects choose first, so a new one changes nobody's colour. @param {Inhabitant[]} inhabitants */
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
  colors = new Map();
  for (const [index, project] of street.entries()) {
    const taken = [...colors.values()].slice(index - (index % COLORS.length));
    let color = hash(project) % COLORS.length;
    while (taken.includes(color)) color = (color + 1) % COLORS.length;
    colors.set(project, color);
  }
}

/** @param {string | null} project */
export const colorOf = (project) => COLORS[colors.get(project ?? "") ?? hash(project ?? "") % COLORS.length];

/** @param {Inhabitant} who @returns {Look} */
export const lookOf = (who) => ({
  color: colorOf(who.project),
  hat: (hash(who.project ?? "") >> 5) % 4,
  seed: hash(who.session_id) % 30, // Agents take after their session, and so share sprites.
  accessory: who.type ? accessoryOf(who.type) : "",
});
