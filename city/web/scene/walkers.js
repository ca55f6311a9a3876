// The inhabitants on their way through the streets.

import { person } from "../art/people.js";
import { secondsOf } from "../clock.js";
import { lookOf, street } from "../projects.js";
import { doingWords } from "../words.js";
import { advance, houseAt, ROADS, route, spotAt } from "./map.js";

const [PACE, LONGEST_WALK_S] = [42, 4];
/** @type {Map<string, Walker>} */
export const walkers = new Map();
/** A crowd goes without the details that cost most. */
export const isCrowded = () => walkers.size >= 40;
/** @type {Inhabitant[]} */
let cast = [];

/** @param {Inhabitant} who @returns {Point} */
function homeOf(who) {
  const index = street.indexOf(who.project ?? "");
  return index < 0 ? { x: -30, y: ROADS[1] - 10 } : houseAt(index);
}

/** @param {Walker} walker @param {string} place empty for its home @param {boolean} atOnce */
function send(walker, place, atOnce) {
  const taken = new Set([...walkers.values()].filter((each) => each.place === place).map((each) => each.slot));
  walker.place = place;
  walker.slot = 0;
  while (taken.has(walker.slot)) walker.slot++;
  walker.path = route(walker, place ? spotAt(place, walker.slot) : homeOf(walker.who));
  const length = walker.path.reduce((sum, to, index) => {
    const from = walker.path[index - 1] ?? walker;
    return sum + Math.hypot(to.x - from.x, to.y - from.y);
  }, 0);
  walker.speed = Math.max(PACE, length / LONGEST_WALK_S);
  if (atOnce) advance(walker, length + 1);
}

/** @param {Frame} frame @param {boolean} hasJumped to another time, or from a hidden tab @param {number} haste */
export function moveWalkers({ inhabitants, elapsed, isCalm, at }, hasJumped, haste) {
  const now = performance.now();
  if (inhabitants !== cast) {
    cast = inhabitants;
    const present = new Set();
    for (const who of inhabitants) {
      if (!who.building) continue;
      const { x, y } = walkers.get(who.parent_id ?? "") ?? homeOf(who);
      const look = lookOf(who);
      const walker = walkers.get(who.id) ?? {
        x,
        y,
        path: [],
        facing: "down",
        who,
        look,
        place: "",
        slot: 0,
        speed: PACE,
        said: "",
        saidAt: 0,
      };
      const said = `${doingWords(who)} ${who.action?.since}`;
      const isOld = hasJumped && at - secondsOf(who.action?.since ?? who.since) > 5;
      if (said !== walker.said) Object.assign(walker, { said, saidAt: isOld ? Number.NEGATIVE_INFINITY : now });
      walkers.set(who.id, Object.assign(walker, { who, look }));
      present.add(who.id);
      if (walker.place !== who.building) send(walker, who.building, hasJumped || isCalm);
    }
    for (const walker of walkers.values()) {
      if (present.has(walker.who.id) || !walker.place) continue;
      Object.assign(walker, { who: { ...walker.who, status: "ended", word: "ended", action: null }, saidAt: now });
      send(walker, "", hasJumped || isCalm);
    }
  }
  for (const [id, walker] of walkers) {
    advance(walker, walker.speed * elapsed * haste);
    if (!walker.place && !walker.path.length) walkers.delete(id);
  }
}

/** @param {Walker} walker @param {Frame} frame */
export function spriteOf({ who, look, place, path, facing, slot }, { time, isCalm }, isInside = false) {
  const own = isCalm ? 1 : time + (look.seed + slot) * 0.37;
  if (path.length && !isInside) return person(look, facing, Math.floor(own * 9) % 4);
  if (who.status === "working" && place) return person(look, place, Math.floor(own * 3) % 2);
  if (who.status === "idle" && own % 8 < 4) return person(look, "square", Number(own % 8 < 1));
  return person(look, own % 4 < 0.15 ? "blink" : "stand");
}
