// All that lies flat, and the country around. It reaches as far as the window does.

import { FOOTPATHS, FOUNTAIN, HORIZON, laneOf, PLOTS, ROADS, STREETS, shoreOf, WIDTH } from "../scene/map.js";
import { PETALS, WOOD } from "./mason.js";
import { dark, dice, light } from "./pixels.js";
import { tree } from "./props.js";

const GRASS = "#82c46c";
const PAVING = "#e3d6bd";
const ASPHALT = "#69688a";
const SAND = "#ecd9a4";
const WATER = "#55aee0";

/** Calls `paint` for each cell of a grid, with dice that are always that cell's. @type {(area: Area, size: number, paint: (x: number, y: number, roll: () => number) => void) => void} */
function scatter({ left, top, right, bottom }, size, paint) {
  for (let row = Math.floor(top / size); row < bottom / size; row++) {
    for (let column = Math.floor(left / size); column < right / size; column++) {
      const roll = dice(column * 7919 + row * 104729 + size);
      paint(Math.floor((column + roll()) * size), Math.floor((row + roll()) * size), roll);
    }
  }
}

/** @type {(pen: Pen, color: string, x: number, y: number, width: number, height: number) => void} */
function pave(pen, color, x, y, width, height) {
  const joint = dark(color, 0.08);
  pen.box(dark(color, 0.2), x - 1, y - 1, width + 2, height + 2);
  pen.box(color, x, y, width, height);
  for (let down = 3; down < height; down += 4) {
    pen.box(joint, x, y + down, width, 1);
    for (let at = (down % 8) + (((-x % 8) + 8) % 8); at < width; at += 8) pen.box(joint, x + at, y + down - 3, 1, 3);
  }
}

/** @param {Pen} pen @param {Area} view */
function hills(pen, { left, right }) {
  for (let x = left; x < right; x++) {
    const peak = Math.round(
      20 + 16 * Math.abs(Math.sin(x / 47 + 1)) * -1 + 7 * Math.sin(x / 83) + 10 + 2 * Math.sin(x / 7),
    );
    pen.box("#9db8d6", x, HORIZON - peak, 1, peak);
    if (peak > 28) pen.box("#f2f6ff", x, HORIZON - peak, 1, peak - 28 + (x % 3 ? 0 : 1));
    const hill = Math.round(9 + 5 * Math.sin(x / 38 + 2) + 3 * Math.sin(x / 17));
    pen.box("#74b08a", x, HORIZON - hill, 1, hill);
  }
}

/** @param {Pen} pen @param {Area} view */
function roads(pen, { left, right }) {
  const width = right - left;
  for (const y of ROADS) pave(pen, PAVING, left, y - 13, width, 26);
  for (const x of STREETS) pave(pen, PAVING, x - 12, ROADS[0] + 14, 24, ROADS[1] - ROADS[0] - 28);
  for (const y of ROADS) {
    pen.box(ASPHALT, left, y - 8, width, 17);
    pen.box(dark(ASPHALT), left, y - 8, width, 1);
    for (let x = left - (((left % 14) + 14) % 14); x < right; x += 14) pen.box("#efe2a8", x, y, 6, 1);
  }
  for (const [side, x] of STREETS.entries()) {
    pen.box(ASPHALT, x - 7, ROADS[0] + 8, 14, ROADS[1] - ROADS[0] - 14);
    for (let y = ROADS[0] + 18; y < ROADS[1] - 16; y += 12) pen.box("#efe2a8", x, y, 1, 5);
    for (const y of ROADS) for (let at = -6; at < 8; at += 3) pen.box("#f4f1ea", FOOTPATHS[side] - 3, y + at, 7, 2);
    for (let at = -6; at < 7; at += 3) pen.box("#f4f1ea", x + at, ROADS[1] - 14, 2, 5);
  }
}

/** @param {Pen} pen @param {Area} view @param {number} shore */
function water(pen, view, shore) {
  for (let x = view.left; x < view.right; x++) {
    const y = shore + Math.round(2 * Math.sin(x / 23) + Math.sin(x / 9));
    pen.box(SAND, x, y - 5, 1, 6);
    pen.box("#e9f8ff", x, y + 1);
    pen.box(light(WATER, 0.25), x, y + 2, 1, 5);
    pen.box(WATER, x, y + 7, 1, Math.max(0, view.bottom - y));
    pen.box(dark(WATER, 0.08), x, y + 34 + Math.round(3 * Math.sin(x / 31)), 1, Math.max(0, view.bottom - y));
  }
  scatter({ ...view, top: shore + 26 }, 17, (x, y) => pen.box(light(WATER, 0.3), x, y, 4, 1));
  const pier = FOOTPATHS[1];
  for (let y = shore - 8; y < shore + 16; y += 2) pen.block("#c48a55", pier - 6, y, 12, 3);
  for (const x of [-7, 5]) for (const y of [2, 13]) pen.block(WOOD, pier + x, shore + y, 2, 6);
}

/** @param {Pen} pen @param {Area} view @param {number} rows of houses */
export function paintGround(pen, view, rows) {
  const { left, right } = view;
  const shore = shoreOf(rows);
  const land = { left: left - 30, right: right + 30, top: HORIZON + 14, bottom: shore };
  hills(pen, view);
  pen.box(GRASS, left, HORIZON, right - left, shore - HORIZON);
  scatter(land, 34, (x, y, roll) =>
    pen.oval(roll() < 0.5 ? "#7bbd69" : "#8aca70", x, y + 8, 10 + Math.floor(roll() * 12), 5),
  );
  scatter(land, 9, (x, y, roll) => {
    if (roll() < 0.1) pen.box(PETALS[Math.floor(roll() * 4)], x, y);
    else if (roll() < 0.4) pen.stamp("g.g .g.", { g: "#68ab5e" }, x, y);
  });
  for (const [id, plot] of Object.entries(PLOTS)) {
    if (id !== "square") pave(pen, "#d9c7a8", plot.x - plot.yard / 2 - 4, plot.y - 5, plot.yard + 8, 28);
  }
  pave(pen, "#e8c9a6", 188, 200, 184, 58);
  pen.oval("#d3a988", FOUNTAIN.x, FOUNTAIN.y - 5, 34, 15);
  pen.oval("#f3dfc2", FOUNTAIN.x, FOUNTAIN.y - 5, 31, 13);
  for (const x of FOOTPATHS) pen.box(SAND, x - 4, ROADS[1], 8, shore - ROADS[1] - 4);
  for (let row = 0; row < rows; row++) {
    pen.box(SAND, left, laneOf(row) - 5, right - left, 8);
    pen.box(dark(SAND, 0.12), left, laneOf(row) + 3, right - left, 1);
  }
  roads(pen, view);
  water(pen, view, shore);
  scatter({ ...land, top: HORIZON - 1, bottom: HORIZON + 9 }, 10, (x, y, roll) => {
    if (Math.sin(x / 37) + roll() > 0.55) pen.put(tree(roll() < 0.7 ? 2 : 0), x, y + 12);
  });
  const ways = [...ROADS, ...Array.from({ length: rows }, (_, row) => laneOf(row) - 8)];
  scatter({ ...land, top: HORIZON + 30, bottom: shore - 30 }, 19, (x, y, roll) => {
    const isClear = (x < -14 || x > WIDTH + 14) && ways.every((way) => y < way - 15 || y > way + 36);
    if (isClear && roll() < 0.7) pen.put(tree([0, 1, 2, 2, 0, 4][Math.floor(roll() * 6)]), x, y);
  });
}
