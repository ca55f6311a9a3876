// What stands about, and what passes by.

import { build, PETALS, STONE, WOOD } from "./mason.js";
import { dark, dice, GOLD, INK, kept, LAMP, light, sprite } from "./pixels.js";

const LEAVES = ["#4fa85c", "#6cb857", "#3c8f63", "#f4a6c0", "#e8a33d"];

/** Kind 2 is a fir, 3 is in blossom, and 4 has turned. */
export const tree = kept((/** @type {number} */ kind) =>
  sprite(
    26,
    34,
    (pen) => {
      const leaf = LEAVES[kind];
      const roll = dice(kind + 3);
      pen.box(WOOD, -1, -9, 3, 9);
      pen.box(dark(WOOD), 1, -9, 1, 9);
      if (kind === 2) {
        for (const [y, width] of [
          [-16, 20],
          [-23, 16],
          [-30, 10],
        ]) {
          pen.slope(dark(leaf, 0.2), 0, y, 2, width, 11);
          pen.slope(leaf, -1, y + 1, 1, width - 5, 8);
        }
        return;
      }
      pen.oval(dark(leaf, 0.24), 0, -15, 11, 8);
      for (const [x, y, size] of [
        [-5, -16, 5],
        [4, -18, 6],
        [-1, -22, 7],
      ]) {
        pen.oval(leaf, x, y, size, size - 1);
        pen.oval(light(leaf, 0.2), x - 1, y - 2, size - 3, size - 4);
      }
      for (let speck = 0; speck < 9; speck++) pen.box(dark(leaf, 0.15), roll() * 14 - 8, -22 + roll() * 11, 2, 1);
    },
    dark(LEAVES[kind], 0.62),
  ),
);

export const bush = kept((/** @type {number} */ petal) =>
  sprite(
    14,
    10,
    (pen) => {
      pen.oval("#3f9055", 0, -3, 6, 3);
      pen.oval("#58ad5f", -1, -5, 4, 3);
      if (PETALS[petal]) pen.stamp("..p..... .....p.. p....... ...p...p", { p: PETALS[petal] }, -4, -6);
    },
    "#2f5a4a",
  ),
);

export const lamp = kept((/** @type {boolean} */ isLit) =>
  sprite(
    8,
    24,
    (pen) => {
      pen.stamp("..k.. kkkkk kgggk kgggk .kgk. ..k..", { k: "#3d3a55", g: isLit ? "#fff6c9" : "#cfe3ee" }, -2, -22);
      pen.box("#3d3a55", 0, -16, 1, 16);
      pen.box("#3d3a55", -1, -3, 3, 3);
    },
    "",
  ),
);

export const bench = kept(() =>
  sprite(
    16,
    10,
    (pen) => {
      for (const x of [-6, 5]) pen.box("#3d3a55", x, -8, 1, 8);
      for (const y of [-8, -4]) pen.block("#c48a55", -7, y, 14, y < -5 ? 3 : 2);
    },
    "",
  ),
);

export const parasol = kept((/** @type {string} */ color) =>
  sprite(22, 24, (pen) => {
    pen.box("#e8e2d6", 0, -16, 1, 16);
    pen.block("#fffdf5", -4, -6, 9, 2);
    for (const x of [-8, 6]) pen.block(WOOD, x, -3, 3, 3);
    pen.oval(color, 0, -15, 9, 6, 6);
    pen.oval("#fff6e0", 0, -15, 5, 6, 6);
    pen.oval(color, 0, -15, 2, 6, 6);
  }),
);

export const fountain = kept((/** @type {boolean} */ isGrand, /** @type {number} */ frame) =>
  sprite(
    48,
    44,
    (pen) => {
      const size = isGrand ? 21 : 15;
      pen.oval(dark(STONE), 0, -6, size, 6);
      pen.oval(light(STONE), 0, -9, size, 6);
      pen.oval("#4fa9dd", 0, -9, size - 3, 4);
      for (let ripple = 0; ripple < 5; ripple++) {
        pen.box("#c9efff", ((ripple * 7 + frame * 2) % (2 * size - 12)) - size + 5, -11 + ((ripple * 3) % 5), 2, 1);
      }
      for (const [y, half] of [
        [-18, 8],
        [-27, 5],
      ].slice(0, isGrand ? 2 : 1)) {
        pen.box(isGrand ? dark(GOLD) : STONE, -1, y, 3, 10);
        pen.oval(isGrand ? GOLD : light(STONE), 0, y, half, 2);
        pen.box("#7cc8f0", 2 - half, y - 1, 2 * half - 4, 1);
        for (let drop = frame % 3; drop < 9; drop += 3) {
          for (const x of [-half - 1 - (drop >> 2), half + (drop >> 2)]) pen.box("#e3f7ff", x, y + drop, 1, 2);
        }
      }
      pen.stamp(
        ["..w.. .www. w.w.w ..w.. ..w..", ".w.w. ..w.. .www. w.w.w ..w.."][frame % 2],
        { w: "#e3f7ff" },
        -2,
        isGrand ? -34 : -25,
      );
    },
    "#6f6a8a55",
  ),
);

export const bandstand = kept((/** @type {number} */ level, /** @type {boolean} */ isLit) =>
  build(46, 48, level, isLit, (mason) => {
    const { pen } = mason;
    pen.box("#5d7f72", -16, -24, 32, 20);
    pen.stamp("...ww ..w.w ..w.w ..w.w ww.ww ww.ww", { w: LAMP }, -3, -20);
    pen.block(STONE, -19, -5, 38, 5);
    for (const x of [-17, -8, 6, 15]) pen.box("#fffdf5", x, -24, 2, 19);
    for (const x of [-17, 6]) pen.stamp("wwwwwwwwwww w.w.w.w.w.w w.w.w.w.w.w w.w.w.w.w.w", { w: "#fffdf5" }, x, -9);
    mason.roof("#4f8f8b", 0, -23, 4, 42, 13);
    mason.flag("#e2504f", 0, -35);
    mason.garland(-18, 18, -23, 2, 12);
  }),
);

/** `across` and `down` are the way that it goes. */
export const car = kept((/** @type {string} */ color, /** @type {number} */ across, /** @type {number} */ down) =>
  sprite(22, 18, (pen) => {
    const colors = {
      c: color,
      l: light(color),
      d: dark(color),
      g: "#bfe6ff",
      k: INK,
      s: "#aab2c8",
      y: LAMP,
      r: "#ff5a5a",
    };
    if (down) {
      const end = down > 0 ? "yccccccy" : "rccccccr";
      return pen.stamp(
        `.cccccc. .gggggg. .llllll. .llllll. .cccccc. cggggggc cggggggc llllllll ${end} dddddddd kk....kk`,
        colors,
        -4,
        -11,
      );
    }
    pen.context.scale(across, 1);
    pen.stamp(
      "....llllllll...... ...cgggcggggc..... ..ccgggcgggggc.... llllllllllllllllll rccccccccccccccccy ddkkkddddddddkkkdd ..ksk........ksk.. ..kkk........kkk..",
      colors,
      -9,
      -8,
    );
  }),
);

export const pigeon = kept((/** @type {number} */ frame) =>
  sprite(
    8,
    7,
    (pen) => {
      const rows = [
        "....d. ....do dggg.. .ggg.. ..o...",
        "...... d..... .gggd. .gggdo ..o...",
        ".w.... .ww.d. dgggdo .gg... ......",
        "...... ....d. dgggdo .ww... .w....",
      ];
      pen.stamp(rows[frame], { g: "#8c93ad", d: "#596080", o: "#f0a04b", w: "#eef0f7" }, -3, -5);
    },
    "",
  ),
);

export const boat = kept(() =>
  sprite(26, 28, (pen) => {
    pen.box(WOOD, 0, -25, 1, 21);
    for (let row = 0; row < 16; row++) {
      pen.box("#fffdf5", -1 - (row >> 1), row - 23, 1 + (row >> 1), 1);
      if (row > 3) pen.box(row % 6 < 3 ? "#e2504f" : "#fffdf5", 1, row - 23, (row >> 1) - 1, 1);
    }
    pen.slope("#b9604e", 0, -5, 22, 14, 5);
    pen.box("#fffdf5", -11, -5, 22, 1);
  }),
);
