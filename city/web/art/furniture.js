// What rooms are furnished with. `y` is where a thing stands.

import { WOOD } from "./mason.js";
import { dark, dice, light } from "./pixels.js";

const SPINES = ["#c9504a", "#4d74c4", "#e8b84a", "#4f9f6f", "#8c5fb5", "#f3e2bd"];
export const THINGS = {
  w: "#fffdf5",
  s: "#aab2c8",
  d: "#59628a",
  k: "#2b2440",
  n: WOOD,
  o: "#d9a566",
  r: "#e2504f",
  y: "#ffe08a",
  g: "#5fe08a",
  e: "#3f9055",
  b: "#9adcff",
  v: "#c792ff",
  p: "#ff9db5",
};

/** @typedef {(pen: Pen, x: number, y: number, roll: () => number) => number} Ware Draws one, and gives its width. */

/** @type {Record<string, Ware>} */
export const WARES = {
  books(pen, x, y, roll) {
    const [height, color] = [6 + Math.floor(roll() * 3), SPINES[Math.floor(roll() * 6)]];
    pen.box(color, x, y - height, 3, height);
    pen.box(dark(color), x + 2, y - height, 1, height);
    pen.box(light(color, 0.6), x, y - height + 2, 2, 1);
    return roll() < 0.1 ? 5 : 3;
  },
  flasks(pen, x, y, roll) {
    const liquid = [THINGS.g, THINGS.v, THINGS.p, THINGS.y][Math.floor(roll() * 4)];
    const rows =
      roll() < 0.5 ? "..n.. ..b.. ..b.. .bbb. lllll lllll .lll." : ".nnn. .bbb. .bbb. .lll. .lll. .lll. .lll.";
    pen.stamp(rows, { ...THINGS, l: liquid }, x, y - 7);
    return 7;
  },
  letters(pen, x, y, roll) {
    if (roll() < 0.75) pen.stamp("wwwww swwws wsrsw wwwww", THINGS, x, y - 4);
    pen.box(WOOD, x + 6, y - 9, 1, 9);
    return 8;
  },
  boxes(pen, x, y, roll) {
    const height = 5 + Math.floor(roll() * 4);
    pen.block(roll() < 0.6 ? THINGS.o : "#b9784a", x, y - height, 7, height);
    pen.box("#f6e3b5", x + 3, y - height, 1, 3);
    return 8;
  },
  tools(pen, x, y, roll) {
    const tools = [
      "sssss sssss ..n.. ..n.. ..n.. ..n.. ..n..",
      "s...s ss.ss .sss. ..s.. ..s.. ..s.. .sss.",
      "..s.. ..s.. ..s.. .rrr. .rrr. .rrr. .rrr.",
    ];
    pen.stamp(tools[Math.floor(roll() * 3)], THINGS, x, y - 8);
    return 7;
  },
  cups(pen, x, y, roll) {
    pen.stamp(roll() < 0.6 ? "wwww. wwwww wwww. .ww.." : "..r.. wwwww ppppp ooooo", THINGS, x, y - 4);
    return 7;
  },
};

/** @type {(pen: Pen, ware: Ware, x: number, y: number, width: number, rows: number, color?: string) => void} */
export function shelf(pen, ware, x, y, width, rows, color = WOOD) {
  const roll = dice(x + y);
  pen.box("#2b244030", x, y, width + 1, 2);
  pen.block(color, x, y - rows * 11 - 3, width, rows * 11 + 3);
  for (let row = 0; row < rows; row++) {
    const floor = y - 3 - row * 11;
    pen.box(dark(color, 0.55), x + 2, floor - 9, width - 4, 9);
    for (let at = x + 3; at < x + width - 8; ) at += ware(pen, at, floor, roll);
  }
}

/** @param {Pen} pen @param {number} x @param {number} y */
export function plant(pen, x, y) {
  pen.oval("#2b244030", x, y, 6, 2);
  pen.slope("#c9704f", x, y - 8, 10, 7, 8);
  pen.block("#d9845f", x - 6, y - 9, 12, 2);
  for (const [across, up] of [
    [-6, 16],
    [6, 17],
    [-3, 22],
    [3, 24],
    [0, 15],
  ]) {
    pen.line("#2f7a4f", x, y - 10, x + across, y - up);
    pen.oval(up % 2 ? "#58ad5f" : "#3f9055", x + across, y - up, 3, 4);
  }
}

/** @type {(pen: Pen, color: string, x: number, y: number, width: number, height: number) => void} */
export function rug(pen, color, x, y, width, height) {
  for (const [inset, shade] of [color, light(color, 0.55), color, dark(color, 0.1)].entries()) {
    pen.box(shade, x + inset * 2, y + inset * 2, width - inset * 4, height - inset * 4);
  }
}

/** @type {(pen: Pen, color: string, x: number, y: number) => void} */
export function barrel(pen, color, x, y) {
  pen.oval("#2b244030", x, y, 8, 2);
  pen.block(color, x - 6, y - 16, 12, 16);
  pen.box(light(color, 0.2), x - 4, y - 15, 2, 14);
  for (const up of [4, 12]) pen.box(dark(color, 0.45), x - 6, y - up, 12, 1);
  pen.oval(light(color), x, y - 16, 6, 2);
}
