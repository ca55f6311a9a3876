import { build, WOOD } from "./mason.js";
import { dark, kept, light, sprite } from "./pixels.js";

const WALLS = ["#fbeedb", "#f1dfc4", "#e9e6ee", "#fde3d3"];

/** Its roof and its door have the project's colour. */
export const house = kept((/** @type {string} */ color, /** @type {number} */ style, /** @type {boolean} */ isLit) =>
  build(48, 40, style % 2, isLit, (mason) => {
    const { pen } = mason;
    const wall = WALLS[style % WALLS.length];
    mason.wall("#a85545", style % 2 ? -9 : 9, 4, 33, "plain");
    mason.wall(wall, 0, 34, 17, style % 3 ? "plank" : "stone");
    if (style % 3 === 1) {
      mason.roof(color, 0, -15, 2, 42, 19);
      pen.slope(wall, 0, -28, 2, 28, 14);
      mason.window(0, -22, 3, 4, light(color));
    } else {
      mason.roof(color, 0, -16, style % 3 ? 38 : 26, 40, 13);
      if (style % 3) mason.window(0, -24, 3, 4, wall);
    }
    for (const x of [-11, 10]) mason.window(x, -12, 5, 6, "#ffffff");
    mason.door(dark(color, 0.15), 0, 6, 12);
  }),
);

export const mailbox = kept((/** @type {boolean} */ isUp) =>
  sprite(12, 20, (pen) => {
    pen.box(WOOD, -1, -5, 2, 5);
    pen.block("#aab2c8", -3, -9, 6, 4);
    if (isUp) pen.stamp("rrrr rrrr rrrr r... r... r... r... r... r... r...", { r: "#ff3b4a" }, 1, -17);
    else pen.box("#a8434d", -2, -7, 4, 1);
  }),
);
