import { dark, GOLD, INK, kept, light, sprite } from "./pixels.js";

const SKINS = ["#ffd9b8", "#f0b98d", "#d19a6a", "#a86f48", "#7d5136"];
const HAIRS = ["#3a2a2a", "#6b4226", "#c9792f", "#e8c76a", "#262338", "#b8b5c4"];
const HATS = [
  "..cccccc.. ..cccccc.. ..wwwwww.. dddddddddd",
  "....ww.... ..cccccc.. .cccccccc. .dldldldl.",
  ".......... ...cccc... ..cllccc.. dddddddddd",
  "....d..... .ccccccc.. cclccccccc .dddddddd.",
];
const THINGS = {
  w: "#fffbe8",
  s: "#aab2c8",
  n: "#9a6540",
  g: "#5fe08a",
  b: "#9adcff",
  r: "#e2504f",
  y: GOLD,
  k: INK,
  o: "#d99a5b",
};
/** What is in the hand at each place. @type {Record<string, string>} */
const TOOLS = {
  town_hall: "ooo www wsw www ooo",
  library: "wwsww wwsww rrrrr",
  workshop: "sss sss .n. .n. .n.",
  laboratory: ".b. .b. ggg ggg",
  post_office: "wwww wrrw wwww",
  warehouse: "oyoo oyoo oooo",
  square: "nn. www ww.",
};
/** @type {[RegExp, string][]} */
const ACCESSORIES = [
  [/explor/i, "magnifier"],
  [/^plan/i, "clipboard"],
  [/review|audit/i, "glasses"],
  [/test|\bqa\b/i, "test tube"],
  [/general/i, "backpack"],
];

/** @param {string} type of an agent */
export const accessoryOf = (type) => ACCESSORIES.find(([pattern]) => pattern.test(type))?.[1] ?? "cap";

/** @type {(pen: Pen, accessory: string, color: string, top: number, side: number) => void} */
function accessorise(pen, accessory, color, top, side) {
  if (accessory === "magnifier") pen.stamp(".yy. ybwy ybby .yy. ..n. ..n.", THINGS, -8, top + 3);
  if (accessory === "clipboard") pen.stamp("nssn wwww wkkw wwww wkww", THINGS, -7, top + 5);
  if (accessory === "test tube") pen.stamp("ww bb gg gg gg", THINGS, -6, top + 4);
  if (accessory === "glasses") pen.stamp("kkkkkkkk kbwkkbwk .kk..kk.", THINGS, side - 4, top + 2);
  if (accessory === "backpack") pen.stamp(".oo ooo nyn ooo ooo", THINGS, side < 0 ? 3 : -6, top + 5);
  if (accessory === "cap") {
    pen.block(light(color, 0.15), -3, top - 1, 6, 3);
    pen.box(dark(color), side < 0 ? -5 : -3, top + 1, 8, 1);
  }
}

/**
 * @param {string} color of its project @param {number} hat @param {number} seed for its skin and hair
 * @param {string} accessory only an agent has one @param {string} pose stand, blink, left, right, up, down, or a place
 * @param {number} frame
 */
function paint(color, hat, seed, accessory, pose, frame) {
  const [half, legs, body, head] = accessory ? [3, 2, 4, 6] : [4, 3, 5, 7];
  const skin = SKINS[seed % SKINS.length];
  const hair = HAIRS[seed % HAIRS.length];
  const walks = ["left", "right", "up", "down"].includes(pose);
  const step = walks ? [0, 1, 0, -1][frame] : 0;
  const side = { left: -1, right: 1 }[pose] ?? 0;
  const waist = -legs - Math.abs(step);
  const top = waist - body - head;
  return sprite(22, 22, (pen) => {
    for (const leg of [-1, 1]) {
      const x = (leg < 0 ? 1 - half : half - 3) + (side ? leg * Math.abs(step) : 0);
      const lift = leg === step ? 1 : 0;
      pen.box("#454a72", x, waist, 2, -waist - lift);
      pen.box("#6b4630", x, -1 - lift, 2, 1);
      const arm = leg < 0 ? -half : half - 1;
      pen.box(dark(color), arm, waist - body, 1, body - 1);
      pen.box(skin, arm, waist - 2 + leg * step, 1, 1 + Number(!accessory));
    }
    pen.block(color, 1 - half, waist - body, 2 * half - 2, body);
    pen.box(pose === "up" ? hair : skin, -half, top + 1, 2 * half, head - 2);
    pen.box(pose === "up" ? hair : skin, 1 - half, top + head - 1, 2 * half - 2, 1);
    pen.box(hair, 1 - half, top, 2 * half - 2, 2);
    for (const x of [-half, half - 1]) pen.box(hair, x, top + 1, 1, side * x < 0 ? 4 : 2);
    if (pose !== "up") {
      const shut = Number(pose === "blink");
      for (const x of [-2, 1]) pen.box(INK, x + side, top + 3 + shut, 1, 2 - shut);
      if (!accessory && !side) for (const x of [-3, 2]) pen.box("#f08a8a", x, top + 5);
    }
    if (accessory) accessorise(pen, accessory, color, top, side);
    else {
      const colors = { c: color, d: dark(color), l: light(color, 0.5), w: THINGS.w };
      pen.stamp(HATS[hat % HATS.length], colors, -5, top - 2);
    }
    if (TOOLS[pose]) pen.stamp(TOOLS[pose], THINGS, half, waist - TOOLS[pose].split(" ").length - 1 - 2 * frame);
  });
}

const painted = kept(paint);

/** @param {Look} look */
export const person = (look, pose = "stand", frame = 0) =>
  painted(look.color, look.hat, look.seed, look.accessory, pose, frame);

const portrait = kept((/** @type {[string, number, number, string]} */ ...look) =>
  paint(...look, "stand", 0).toDataURL(),
);

/** @param {Look} look */
export const portraitUrl = (look) => portrait(look.color, look.hat, look.seed, look.accessory);
