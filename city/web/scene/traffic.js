// Cars, birds, pigeons and a boat.

import { boat, car, pigeon } from "../art/props.js";
import { advance, FOUNTAIN, ROADS, STREETS, WIDTH } from "./map.js";
import { isCrowded, walkers } from "./walkers.js";

const PAINTS = ["#e2504f", "#f6d372", "#5b8def", "#f4f1ea", "#69b59f", "#c792ff"];
const MAX_CARS = 14;
/** @type {(Mover & {paint: string})[]} */
let cars = [];
let nextCarIn = 0;
/** @param {number} count */
const pick = (count) => Math.floor(Math.random() * count);
const perch = () => ({ x: FOUNTAIN.x - 50 + pick(110), y: FOUNTAIN.y + 3 + pick(18) });
/** @type {(Mover & {flees: boolean})[]} */
const pigeons = Array.from({ length: 5 }, () => ({ ...perch(), path: [], facing: "right", flees: false }));

/** It keeps to the right, and may change roads. @param {Area} view */
function newCar({ left, right }) {
  const way = pick(2) ? 1 : -1;
  const [from, to] = [pick(2), pick(3) % 2].map((road) => ROADS[road] + (way > 0 ? 8 : 0));
  const [start, end] =
    way > 0
      ? [Math.min(0, left) - 20, Math.max(WIDTH, right) + 20]
      : [Math.max(WIDTH, right) + 20, Math.min(0, left) - 20];
  const x = STREETS[pick(2)] + (to > from ? -3 : 4);
  return {
    x: start,
    y: from,
    path: [
      { x, y: from },
      { x, y: to },
      { x: end, y: to },
    ],
    facing: "right",
    paint: PAINTS[pick(6)],
  };
}

/** @param {Frame} frame */
export function moveTraffic({ view, elapsed, inhabitants, isCalm }) {
  const wanted = Math.min(MAX_CARS, 1 + inhabitants.filter((who) => who.status === "working").length);
  cars = cars.filter((each) => each.path.length && !isCalm);
  if (isCalm) return;
  nextCarIn -= elapsed;
  if (cars.length < wanted && nextCarIn < 0) {
    cars.push(newCar(view));
    nextCarIn = 0.7 + (Math.random() * 8) / wanted;
  }
  for (const each of cars) advance(each, 46 * elapsed);
  const passing = [...walkers.values()].filter((walker) => walker.path.length);
  for (const bird of pigeons) {
    bird.flees &&= bird.path.length > 0;
    if (!bird.flees && passing.some(({ x, y }) => Math.hypot(x - bird.x, y - bird.y) < 16)) {
      Object.assign(bird, { flees: true, path: [{ x: bird.x + pick(120) - 60, y: bird.y - 46 }, perch()] });
    } else if (!bird.path.length && Math.random() < elapsed / 5) bird.path = [perch()];
    advance(bird, (bird.flees ? 60 : 4) * elapsed);
  }
}

/** @param {Frame} frame @param {number} shore @returns {Standing[]} */
export function traffic({ time, view, day }, shore) {
  const span = Math.max(WIDTH, view.right) - Math.min(0, view.left) + 60;
  return [
    ...cars.map(({ x, y, paint, facing }) => {
      const [across, down] = { left: [-1, 0], right: [1, 0], up: [0, -1] }[facing] ?? [0, 1];
      return { x, y, image: car(paint, across, down), glow: [across * 17, down * 13 - 4, isCrowded() ? 0 : 11] };
    }),
    ...(day.gloom > 0.5 ? [] : pigeons).map(({ x, y, flees }, index) => ({
      x,
      y,
      image: pigeon(flees ? 2 + (Math.floor(time * 10) % 2) : Number((time + index * 0.7) % 3 < 0.5)),
    })),
    {
      x: Math.min(0, view.left) - 30 + ((170 + time * 3) % span),
      y: shore + 20 + Math.round(Math.sin(time) * 0.6),
      image: boat(),
    },
  ];
}

/** @param {Pen} pen @param {Frame} frame */
export function paintBirds(pen, { time, view, day, isCalm }) {
  if (isCalm || day.gloom > 0.3) return;
  for (let bird = 0; bird < 5; bird++) {
    const behind = Math.ceil(bird / 2);
    const x = view.left - 40 + ((time * 22 + 260) % (view.right - view.left + 500)) - behind * 8;
    const y = 24 + Math.sin(time / 3) * 6 + behind * (bird % 2 ? 4 : -4);
    pen.stamp((time * 3 + bird / 3) % 1 < 0.5 ? "k...k .k.k. ..k.." : "..... kk.kk ..k..", { k: "#3d4660" }, x, y);
  }
}
