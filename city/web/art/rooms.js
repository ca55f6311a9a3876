// The inside of each building: a wall with a board, two windows and a door, and eight workstations.

import { barrel, plant, rug, shelf, THINGS, WARES } from "./furniture.js";
import { write } from "./letters.js";
import { Mason, STONE, WOOD } from "./mason.js";
import { dark, GOLD, kept, light, sheet, sprite } from "./pixels.js";

export const ROOM = { width: 320, height: 200, floor: 88 };
export const BOARD = { x: 160, y: 68, width: 124, height: 54 };
export const DOOR = { x: 24, y: 88, width: 26, height: 44 };
export const WINDOWS = [54, 236].map((x) => ({ x, y: 18, width: 30, height: 36 }));
export const STATIONS = [1, 2, 0, 3, 5, 6, 4, 7].map((at) => ({ x: 76 + 56 * (at % 4), y: at < 4 ? 130 : 174 }));

/** @typedef {{wall: string, dado: string, floor: string, tiled?: boolean, board: string, desk: string, things: string, furnish: (pen: Pen) => void}} Theme */

/** @type {Record<string, Theme>} */
const THEMES = {
  town_hall: {
    wall: "#f3e2bd",
    dado: "#9a5a48",
    floor: "#e6dccb",
    tiled: true,
    board: "#fff8e3",
    desk: "#8a4a3b",
    things: "....w........... ...w.........y.. ..w..wwwww..yyy. .k...wsssw..yyy. kkk..wwwww.nnnnn",
    furnish(pen) {
      rug(pen, "#b8434d", 151, 92, 18, 114);
      for (const x of [284, 302]) {
        pen.box(GOLD, x - 7, 14, 14, 2);
        pen.box("#4d74c4", x - 6, 16, 12, 32);
        pen.slope("#4d74c4", x, 48, 12, 2, 7);
        pen.stamp("..y.. yyyyy .yyy. .y.y.", { y: GOLD }, x - 3, 27);
      }
      shelf(pen, WARES.books, 274, 94, 40, 2, "#8a4a3b");
      for (const [x, y] of [
        [18, 140],
        [302, 140],
        [18, 190],
        [302, 190],
      ])
        plant(pen, x, y);
    },
  },
  library: {
    wall: "#5f8a7f",
    dado: "#6b4630",
    floor: "#b98455",
    board: "#fff8e3",
    desk: "#7a4f35",
    things: ".eeeee.......... eeeeeee......... ...y.....ww.ww.. ...y....wwwswww. ..yyy...rrrrrrr.",
    furnish(pen) {
      rug(pen, "#8c4a5f", 48, 104, 224, 84);
      shelf(pen, WARES.books, 272, 94, 46, 7);
      shelf(pen, WARES.books, 46, 94, 228, 1);
      for (const x of [2, 284]) for (const y of [146, 194]) shelf(pen, WARES.books, x, y, 34, 3);
      for (const x of [280, 288]) pen.box(THINGS.o, x, 26, 1, 72);
      for (let y = 32; y < 96; y += 7) pen.box(THINGS.o, 280, y, 8, 1);
    },
  },
  workshop: {
    wall: "#c9895a",
    dado: "#7d6a66",
    floor: "#a39a96",
    tiled: true,
    board: "#27407a",
    desk: "#b9854f",
    things: "................ dddddddd....s.s. .dddddd.....sss. ...dd..nnn...s.. ..dddd.nnnnn.s..",
    furnish(pen) {
      pen.block("#a85545", 284, 6, 20, 44);
      pen.slope("#a85545", 294, 40, 20, 42, 14);
      pen.block("#8f463c", 273, 54, 42, 42);
      pen.oval("#2b2440", 294, 88, 14, 22, 22);
      pen.oval("#ff7a3d", 294, 88, 11, 15, 15);
      pen.oval("#ffd27a", 294, 88, 6, 9, 9);
      shelf(pen, WARES.tools, 98, 94, 124, 1);
      shelf(pen, WARES.tools, 2, 150, 34, 2);
      for (const [x, y] of [
        [302, 150],
        [290, 188],
        [305, 192],
      ])
        barrel(pen, "#a5703f", x, y);
      for (let y = 190; y > 174; y -= 3) pen.block(THINGS.o, 4 + (y % 4), y, 30, 3);
    },
  },
  laboratory: {
    wall: "#dfeaf0",
    dado: "#7c6bd1",
    floor: "#c9dde0",
    tiled: true,
    board: "#141a2e",
    desk: "#8f9ab8",
    things: "ddddddddd....... dkkkkkkkd...b... dkggkkkkd...b... dkkkgggkd..bbb.. ddddddddd.vvvvv. ...ddd....vvvvv.",
    furnish(pen) {
      for (const x of [274, 296]) {
        pen.block("#3d4660", x, 34, 20, 60);
        for (let y = 38; y < 90; y += 6)
          pen.stamp(y % 4 ? "dddddddddd.g.y dddddddddd...." : "dddddddddd.r.g dddddddddd....", THINGS, x + 3, y);
      }
      shelf(pen, WARES.flasks, 98, 94, 124, 1, "#b9c3d9");
      shelf(pen, WARES.flasks, 284, 190, 34, 3, "#b9c3d9");
      for (const [y, color] of /** @type {const} */ ([
        [146, THINGS.g],
        [192, THINGS.v],
      ])) {
        pen.block("#59628a", 8, y - 36, 20, 36);
        pen.box(color, 10, y - 31, 16, 25);
        pen.stamp("w....... w...w... w....... w.....w. w....... w..w.... w....... ......w.", THINGS, 12, y - 27);
      }
    },
  },
  post_office: {
    wall: "#f6dc94",
    dado: "#4d74c4",
    floor: "#c99a66",
    board: "#fff8e3",
    desk: "#4d74c4",
    things: ".........ooyoo.. .........ooyoo.. wwwwww..sssssss. wwrrww....ddd... wwwwww...ddwdd..",
    furnish(pen) {
      shelf(pen, WARES.letters, 272, 94, 46, 6);
      shelf(pen, WARES.letters, 98, 94, 124, 1);
      rug(pen, "#6d8fd6", 136, 184, 48, 22);
      for (const [x, y] of [
        [14, 144],
        [28, 150],
        [300, 186],
      ]) {
        pen.oval("#bfae88", x, y - 7, 9, 8);
        pen.oval("#e3d3ab", x - 1, y - 8, 7, 6);
        pen.stamp("ww..ww .oooo. ..nn.. ..oo..", THINGS, x - 3, y - 18);
        pen.box("#4d74c4", x - 6, y - 7, 12, 2);
      }
      shelf(pen, WARES.boxes, 2, 194, 34, 2);
      plant(pen, 302, 142);
    },
  },
  warehouse: {
    wall: "#9aabbb",
    dado: "#59628a",
    floor: "#9b9aa6",
    tiled: true,
    board: "#2f4a45",
    desk: "#a5703f",
    things: "oooyooo......... oooyooo..ooyoo.. ooooooo..ooyoo.. owwoooo..ooooo.. ooooooo..ooooo..",
    furnish(pen) {
      for (let x = 48; x < 272; x += 8) for (const y of [104, 190]) pen.box(GOLD, x, y, 5, 2);
      shelf(pen, WARES.boxes, 272, 94, 46, 7, "#d9803f");
      shelf(pen, WARES.boxes, 46, 94, 228, 1, "#d9803f");
      const mason = new Mason(pen, 0, false);
      for (const [x, y] of [
        [3, 150],
        [18, 150],
        [10, 136],
        [288, 192],
        [303, 192],
        [300, 178],
      ])
        mason.crate(x, y, 14);
      barrel(pen, "#4d74c4", 12, 190);
      barrel(pen, "#c9504a", 27, 193);
      barrel(pen, "#4f9f6f", 303, 144);
    },
  },
  square: {
    wall: "#f7d9cf",
    dado: "#8c5a7a",
    floor: "#efe0cb",
    tiled: true,
    board: "#33423f",
    desk: "#fff6e0",
    things: ".......p........ .......e.....r.. wnnw...e...wwww. wwwww.bbb..pppp. .ww...bbb.ssssss",
    furnish(pen) {
      shelf(pen, WARES.cups, 274, 52, 42, 3);
      pen.block("#8c5a7a", 268, 78, 50, 22);
      pen.block("#fff6e0", 266, 75, 54, 4);
      pen.block(THINGS.s, 292, 59, 22, 16);
      pen.stamp(
        "r.g.......... ............. ddddddddddddd ..d.......d.. ............. ............. .www.....www. .www.....www.",
        THINGS,
        296,
        64,
      );
      pen.stamp("....r.... .wwwwwww. .ppppppp. .ooooooo. sssssssss", THINGS, 272, 70);
      rug(pen, "#69b59f", 132, 138, 56, 18);
      for (const [x, y] of [
        [18, 140],
        [302, 146],
        [18, 190],
      ])
        plant(pen, x, y);
      pen.stamp("o...o....... ooooo....... okoko......o ooooooonoo.o .ooonooonooo .oooooooooo.", THINGS, 290, 182);
    },
  },
};

/** @param {Pen} pen @param {Theme} theme */
function shell(pen, { wall, dado, floor, tiled }) {
  const { width, height } = ROOM;
  pen.box(wall, 0, 0, width, ROOM.floor);
  for (let x = 0; x < width; x += 10) pen.box(light(wall, 0.13), x, 0, 4, ROOM.floor);
  pen.block(dado, 0, 0, width, 6);
  pen.box(dark(wall, 0.15), 0, 6, width, 2);
  pen.block(dado, 0, 66, width, 22);
  for (let x = 3; x < width; x += 16) pen.box(dark(dado, 0.12), x, 70, 12, 13);
  pen.box(floor, 0, ROOM.floor, width, height);
  for (let y = ROOM.floor, row = 0; y < height; y += tiled ? 10 : 6, row++) {
    if (tiled) for (let x = (row % 2) * 16; x < width; x += 32) pen.box(dark(floor, 0.09), x, y, 16, 10);
    else {
      pen.box(dark(floor, 0.13), 0, y, width, 1);
      for (let x = (row * 23) % 44; x < width; x += 44) pen.box(dark(floor, 0.13), x, y, 1, 6);
    }
  }
  pen.box("#2b244030", 0, ROOM.floor, width, 4);
}

/** Its windows are holes, for the sky to show through. */
export const room = kept((/** @type {string} */ id, /** @type {number} */ level) => {
  const theme = THEMES[id];
  const pen = sheet(ROOM.width, ROOM.height);
  const mason = new Mason(pen, level, false);
  shell(pen, theme);
  for (const { x, y, width, height } of WINDOWS) {
    pen.box("#fff6e0", x - 2, y - 2, width + 4, height + 4);
    pen.context.clearRect(x, y, width, height);
    pen.box("#fff6e0", x + width / 2 - 1, y, 2, height);
    pen.box("#fff6e0", x, y + 14, width, 1);
    pen.block(STONE, x - 4, y + height + 1, width + 8, 3);
    if (level) mason.flowers(x + 2, y + height - 2, width - 4);
  }
  const [left, top] = [BOARD.x - BOARD.width / 2, BOARD.y - BOARD.height];
  pen.block(mason.gilt(WOOD), left - 3, top - 3, BOARD.width + 6, BOARD.height + 6);
  pen.box(theme.board, left, top, BOARD.width, BOARD.height);
  pen.block("#fff6e0", 9, 42, 30, 46);
  pen.box(WOOD, 11, 44, 26, 44);
  for (const y of [48, 68]) pen.block(dark(WOOD, 0.15), 15, y, 18, 16);
  pen.box(GOLD, 33, 66, 2, 2);
  pen.block("#2f7a4f", 13, 30, 22, 9);
  write(pen, "EXIT", "#e4ffe9", 24, 32);
  mason.garland(0, ROOM.width, 5, 4, 32);
  theme.furnish(pen);
  return pen.canvas;
});

export const desk = kept((/** @type {string} */ id) =>
  sprite(42, 22, (pen) => {
    const { desk: color, things } = THEMES[id];
    for (const x of [-17, 14]) pen.box(dark(color, 0.4), x, -7, 3, 7);
    pen.box(dark(color, 0.2), -17, -7, 34, 3);
    pen.block(color, -19, -12, 38, 5);
    pen.stamp(things, THINGS, 2, -10 - things.split(" ").length);
  }),
);
