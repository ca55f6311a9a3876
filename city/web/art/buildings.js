// Each gets flowers at level 1, a tower at 2, a string of lights at 3, and a golden roof at 4.

import { build, STONE, WOOD } from "./mason.js";
import { dark, GOLD, kept, light } from "./pixels.js";

/** @typedef {(mason: import("./mason.js").Mason) => void} Plan */

/** @type {Plan} */
function townHall(mason) {
  const { pen } = mason;
  const [wall, tile] = ["#f3e2bd", "#cf5a4c"];
  if (mason.level >= 2) {
    mason.wall(wall, 0, 20, 80);
    mason.roof(tile, 0, -79, 2, 26, 13);
    mason.clock(0, -70);
    mason.flag("#5b8def", 0, -92);
  }
  mason.wall(wall, 0, 116, 40);
  mason.roof(tile, 0, -39, 100, 124, 17);
  if (mason.level < 2) mason.flag("#5b8def", 0, -57);
  pen.block(light(wall), -58, -21, 116, 2);
  for (const side of [-1, 1]) {
    for (const x of [34, 48]) {
      mason.window(side * x, -34, 7, 8);
      mason.window(side * x, -16, 7, 9, "#fffdf5", true);
    }
    pen.block(wall, side * 42 - 4, -50, 9, 8);
    pen.slope(dark(mason.gilt(tile)), side * 42, -54, 2, 14, 5);
    mason.glass(side * 42 - 1, -48, 3, 4);
  }
  pen.box(dark(wall, 0.22), -24, -36, 48, 36);
  mason.door("#7a3f35", 0, 12, 19);
  mason.window(0, -30, 7, 6);
  for (const x of [-24, -15, 10, 19]) {
    pen.box("#fffdf5", x + 1, -34, 3, 31);
    pen.box("#d8cdbd", x + 3, -34, 1, 31);
    for (const y of [-34, -6]) pen.block("#efe8da", x, y, 5, 2);
  }
  pen.slope(dark(mason.gilt(tile), 0.3), 0, -59, 2, 60, 16);
  pen.slope("#fffdf5", 0, -57, 2, 52, 14);
  pen.oval(GOLD, 0, -49, 3);
  pen.block("#fffdf5", -28, -43, 56, 9);
  mason.sign("TOWN HALL", 0, -42, "#7a3f35");
  pen.block(STONE, -27, -4, 54, 2);
  pen.block(STONE, -30, -2, 60, 2);
  mason.garland(-58, -27, -39);
  mason.garland(26, 57, -39);
}

/** @type {Plan} */
function library(mason) {
  const { pen } = mason;
  const [wall, slate] = ["#b9604e", "#4f8f8b"];
  if (mason.level >= 2) {
    mason.wall(wall, -50, 20, 58, "brick");
    mason.roof(slate, -50, -57, 2, 26, 20);
    mason.window(-50, -51, 5, 8, "#f3e2bd", true);
    mason.window(-53, -26, 3, 8, "#f3e2bd");
  }
  pen.block("#f3e2bd", -16, -58, 32, 12);
  for (const x of [-12, -5, 2, 9]) mason.glass(x, -55, 3, 4);
  mason.dome("#69b59f", 0, -58, 17, 14);
  pen.stamp(".g. ggg .g. .g.", { g: GOLD }, -2, -76);
  mason.wall(wall, 0, 92, 37, "brick");
  mason.roof(slate, 0, -36, 84, 100, 13);
  for (const x of [-37, -24, 24, 37]) mason.window(x, -26, 7, 17, "#f3e2bd", true);
  pen.box("#f3e2bd", -15, -38, 30, 38);
  pen.slope(dark(mason.gilt(slate)), 0, -47, 2, 38, 10);
  pen.slope("#f3e2bd", 0, -45, 2, 30, 8);
  pen.stamp("www.www wwwswww wwwswww rrrrrrr", { w: "#ffffff", s: "#a9a1b5", r: wall }, -4, -39);
  mason.sign("LIBRARY", 0, -31, "#2f5f63");
  mason.door("#2f5f63", 0, 12, 18);
  for (const x of [-13, 10]) pen.block("#fffdf5", x, -22, 3, 22);
  mason.garland(-46, -15, -36);
  mason.garland(15, 46, -36);
}

/** @type {Plan} */
function laboratory(mason) {
  const { pen } = mason;
  const [wall, trim] = ["#e6eef2", "#7c6bd1"];
  if (mason.level >= 2) {
    mason.wall(dark(wall, 0.08), 48, 18, 60, "plain");
    pen.block(mason.gilt(trim), 37, -63, 22, 4);
    for (const y of [-54, -44]) mason.glass(43, y, 10, 4);
    pen.stamp(
      "w.......r ww.....s. wws...s.. wwss.s... .wwss.... .wwwss... ..wwwwss. ...swwwww ...ss.... ..ssss...",
      { w: "#ffffff", s: "#9aa3bd", r: "#ef4f5a" },
      43,
      -73,
    );
  }
  pen.block(dark(wall, 0.2), -46, -44, 92, 12);
  mason.dome("#8fdcf0", -10, -41, 22, 20);
  for (const x of [-13, -5, 5, 13]) pen.line("#ffffffaa", -10 + x, -43, -10 + x * 0.45, -58 + Math.abs(x) / 4);
  pen.box("#ffffffaa", -29, -50, 38, 1);
  for (const [x, y] of [
    [22, -53],
    [31, -49],
  ]) {
    pen.box("#aab2c8", x, y, 4, -38 - y);
    pen.block("#6c7391", x - 1, y, 6, 2);
  }
  mason.wall(wall, 0, 92, 34, "plain");
  pen.block(mason.gilt(trim), -48, -37, 96, 4);
  pen.box(light(trim, 0.4), -46, -7, 92, 2);
  mason.sign("LABORATORY", 0, -30, "#3f3480", "#b8ffd0");
  for (const x of [-36, -20, 20]) mason.window(x, -18, 11, 8, "#59628a");
  mason.door("#59628a", 0, 12, 16);
  pen.block("#59628a", 32, -25, 11, 24);
  pen.box("#5fe08a", 33, -20, 9, 15);
  pen.stamp("w.... w..w. w.... w...w ..w.. ..... ...w.", { w: "#e4ffe9" }, 34, -18);
  if (mason.isLit) mason.lights.push([33, -20, 9, 15]);
  mason.garland(-48, 48, -38, 3);
}

/** @type {Plan} */
function workshop(mason) {
  const { pen } = mason;
  const [wall, iron] = ["#d9904f", "#667492"];
  if (mason.level >= 2) {
    for (const x of [-64, -53]) pen.box(WOOD, x, -36, 2, 36);
    for (const y of [-34, -18]) {
      pen.line(WOOD, -63, y, -53, y + 15);
      pen.line(WOOD, -53, y, -63, y + 15);
    }
    pen.block("#b9784a", -67, -52, 19, 17);
    for (const y of [-48, -40]) pen.box(iron, -67, y, 19, 1);
    mason.roof(iron, -57, -51, 2, 22, 8);
  }
  mason.wall("#a85545", 38, 10, 62, "brick");
  pen.block(STONE, 32, -63, 12, 3);
  const sheet = mason.gilt(iron);
  for (const left of [-48, -24, 0, 24]) {
    for (let x = 0; x < 24; x++) {
      const height = 15 - Math.floor(x / 2);
      pen.box(x % 4 ? sheet : dark(sheet, 0.12), left + x, -33 - height, 1, height);
      pen.box(light(sheet, 0.45), left + x, -33 - height);
    }
    mason.glass(left + 2, -42, 5, 6);
  }
  mason.wall(wall, 0, 96, 33, "brick");
  pen.block(dark(sheet), -50, -34, 100, 2);
  mason.sign("WORKSHOP", 0, -30, "#5b3a2a");
  pen.box("#5b3a2a", -14, -20, 28, 20);
  pen.box(WOOD, -13, -19, 13, 19);
  pen.line("#c99562", -13, -19, -1, -1);
  pen.line("#c99562", -1, -19, -13, -1);
  pen.box("#ff9a4d", 1, -18, 12, 18);
  pen.box("#ffd27a", 3, -13, 8, 13);
  pen.stamp("kkkkkkkk .kkkkkk. ...kk... ..kkkk.. .nnnnnn. .nnnnnn.", { k: "#3d3a55", n: "#5b3a2a" }, 3, -6);
  if (mason.isLit) mason.lights.push([1, -18, 12, 18]);
  for (const x of [-39, -25, 25, 39]) mason.window(x, -20, 9, 10, "#5b3a2a");
  mason.garland(-48, -19, -32, 3, 15);
  mason.garland(20, 49, -32, 3, 15);
}

/** @type {Plan} */
function postOffice(mason) {
  const { pen } = mason;
  const [wall, tile] = ["#f6d372", "#4d74c4"];
  mason.wall(wall, 0, 60, 32, "plank");
  mason.roof(tile, 0, -31, 52, 68, 16);
  if (mason.level >= 2) {
    pen.block(light(wall), -8, -58, 16, 20);
    mason.roof(tile, 0, -57, 2, 22, 10);
    mason.clock(0, -49);
  }
  mason.sign("POST", -6, -29, "#2f4a8c");
  pen.stamp(
    "wwwwwwwww swwwwwwws wswwwwwsw wwswwwsww wwwsrswww wwwwwwwww",
    { w: "#ffffff", s: "#9aa3bd", r: "#e2504f" },
    8,
    -28,
  );
  for (const x of [-19, 19]) mason.window(x, -14, 9, 7);
  mason.door("#2f4a8c", 0);
  mason.awning(tile, 0, -20, 60);
  pen.stamp(
    ".rrrr. rrrrrr rkkkkr rrrrrr rrwwrr rrrrrr rrrrrr rrrrrr .dddd. .dddd.",
    { r: "#e2504f", k: "#2b2440", w: "#ffffff", d: "#8f2f3c" },
    -37,
    -10,
  );
  mason.garland(-32, 32, -35);
}

/** @type {Plan} */
function warehouse(mason) {
  const { pen } = mason;
  const [wall, tin] = ["#8fa3b5", "#b3604f"];
  if (mason.level >= 2) {
    mason.wall("#d5d9e2", 22, 16, 54, "plank");
    mason.dome("#aab2c8", 22, -54, 8, 7);
    for (let y = -52; y < -36; y += 2) pen.box("#6c7391", 25, y, 3, 1);
  }
  pen.oval(mason.gilt(tin), 0, -27, 33, 19, 19);
  pen.oval(dark(mason.gilt(tin)), 0, -27, 30, 15, 15);
  pen.oval(wall, 0, -27, 29, 13, 13);
  mason.wall(wall, 0, 60, 28, "sheet");
  mason.glass(-4, -37, 8, 4);
  mason.sign("WAREHOUSE", 0, -29, "#3d4660");
  pen.box("#3d4660", -12, -19, 24, 19);
  mason.glass(-11, -8, 22, 8);
  for (let y = -18; y < -8; y += 2) pen.block("#d5d9e2", -11, y, 22, 2);
  for (let y = -19; y < 0; y += 4) for (const x of [-14, 12]) pen.box(GOLD, x, y, 2, 2);
  for (const x of [-22, 22]) mason.window(x, -17, 5, 5, "#3d4660");
  for (const [x, y] of [
    [-8, 0],
    [27, 0],
    [20, 0],
    [25, -7],
  ])
    mason.crate(x, y);
  mason.garland(-32, 32, -34, 2);
}

/** @type {Plan} */
function cafe(mason) {
  const { pen } = mason;
  mason.wall("#a85545", 14, 6, 48, "brick");
  mason.wall("#f7d9cf", 0, 54, 29, "plank");
  mason.roof("#8c5a7a", 0, -28, 46, 62, 14);
  mason.sign("CAFE", -5, -32, "#4a2f3f");
  pen.stamp(".s.s... ....... wnnnwww wwwww.w wwwwwww .www...", { w: "#ffffff", n: WOOD, s: "#ffffffaa" }, 9, -33);
  mason.window(-9, -15, 25, 9, "#4a2f3f");
  mason.door("#3f8f6b", 16, 8);
  mason.awning("#e2504f", 0, -22, 60);
  mason.garland(-30, 30, -41, 2, 15);
}

/** @type {Record<string, Plan>} */
const PLANS = { town_hall: townHall, library, laboratory, workshop, post_office: postOffice, warehouse, square: cafe };

export const building = kept((/** @type {string} */ id, /** @type {number} */ level, /** @type {boolean} */ isLit) =>
  build(140, 106, level, isLit, PLANS[id]),
);
