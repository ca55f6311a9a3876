// Fire and smoke, rain, and fireworks. Each follows from the time alone, and so has nothing to keep.

import { BULBS } from "../art/mason.js";
import { dice } from "../art/pixels.js";
import { secondsOf } from "../clock.js";

const SMOKES_S = 20;
const RAIN_FAILURES = 3;
export const RAIN_S = 600;
const PARTY_S = 8;
let partyAt = Number.NEGATIVE_INFINITY;

/** @param {Moment} moment @param {number} seconds */
const failedWithin = ({ failures, at }, seconds) =>
  failures.filter((cityEvent) => at - secondsOf(cityEvent.time) < seconds);
/** @param {Moment} moment */
export const isRaining = (moment) => failedWithin(moment, RAIN_S).length >= RAIN_FAILURES;
/** @param {Moment} moment */
export const smoking = (moment) => new Set(failedWithin(moment, SMOKES_S).map((cityEvent) => cityEvent.building));

export function celebrate() {
  partyAt = performance.now() / 1000;
}
export const isCelebrating = () => performance.now() / 1000 - partyAt < PARTY_S;

/** @type {(pen: Pen, x: number, y: number, time: number, color: string, size: number) => void} */
export function paintSmoke(pen, x, y, time, color, size) {
  for (let puff = 0; puff < 7; puff++) {
    const age = (time / 3.5 + puff / 7) % 1;
    pen.context.globalAlpha = 0.9 - age * 0.85;
    pen.oval(
      color,
      x + age * age * 18 + Math.sin(puff * 5 + time) * 2,
      y - age * size * 6,
      1 + Math.round(size * (0.3 + age)),
    );
  }
  pen.context.globalAlpha = 1;
}

/** @type {(pen: Pen, x: number, y: number, time: number) => void} */
export function paintFire(pen, x, y, time) {
  paintSmoke(pen, x, y - 8, time * 1.5, "#4a4560", 8);
  for (const [aside, size] of [
    [-8, 9],
    [7, 11],
    [0, 15],
  ]) {
    const height = size + Math.round(2 * Math.sin(time * 11 + aside));
    const lean = Math.round(Math.sin(time * 7 + aside));
    pen.slope("#ef4f3a", x + aside + lean, y - height, 1, 10, height);
    pen.slope("#ffa53d", x + aside, y - height + 4, 1, 7, height - 4);
    pen.slope("#fff0a8", x + aside, y - 3, 1, 4, 3);
  }
}

/** @param {Pen} pen @param {Area} area @param {number} time */
export function paintRain(pen, { left, top, right, bottom }, time) {
  const [width, height, roll] = [right - left, bottom - top, dice(7)];
  for (let drop = 0; drop < Math.min(320, 8 + (width * height) / 800); drop++) {
    const fall = (time * 1.6 + roll()) % 1;
    const [x, y] = [left + roll() * (width + 16), top + roll() * (height + 30)];
    if (fall < 0.85) pen.box("#d5e8ffaa", x - fall * 12, y - 68 + fall * 80, 1, 5);
    else for (const aside of [-12, -8]) pen.box("#d5e8ffcc", x + aside, y + 3);
  }
}

/** @param {Pen} pen @param {Frame} frame */
export function paintParty(pen, { view, isCalm }) {
  if (!isCelebrating() || isCalm) return;
  const [age, roll] = [performance.now() / 1000 - partyAt, dice(3)];
  const [width, height] = [view.right - view.left, view.bottom - view.top];
  for (let rocket = 0; rocket < 16; rocket++) {
    const own = age - rocket * 0.38;
    const [x, y] = [view.left + (0.1 + roll() * 0.8) * width, Math.max(0, view.top) + 16 + roll() * 54];
    if (own > 0 && own < 0.5) pen.box("#fff3c4", x, y + (0.5 - own) * 160, 1, 4);
    for (let spark = 0; own >= 0.5 && own < 2 && spark < 72; spark++) {
      const reach = [32, 27, 20, 12][spark % 4] * (1 - Math.exp(1.5 - own * 3));
      const [size, angle] = [own < 1.5 ? 2 : 1, ((spark >> 2) * Math.PI) / 9];
      pen.box(
        BULBS[(rocket + (spark % 2)) % 5],
        x + Math.cos(angle) * reach,
        y + Math.sin(angle) * reach + (own - 0.5) ** 2 * 6,
        size,
        size,
      );
    }
  }
  for (let piece = 0; piece < 110; piece++) {
    const x = view.left + roll() * width + Math.sin(age * 3 + piece) * 4;
    pen.box(BULBS[piece % 5], x, view.top + (age / 4 - roll()) * height, 2, 1 + (Math.floor(age * 6 + piece) % 2));
  }
}
