import { measure, write } from "./letters.js";
import { dark, GOLD, INK, LAMP, light, mix, sprite } from "./pixels.js";

export const BULBS = ["#ff7b7b", LAMP, "#7be0ff", "#9df58c", "#f7a8ff"];
export const PETALS = ["#ff6f91", "#fff3c4", "#ffb347", "#c792ff"];
export const WOOD = "#8a5a3b";
export const STONE = "#cfc6b8";

/** The parts that all buildings are made of. It notes what shines at night. */
export class Mason {
  /** @param {Pen} pen @param {number} level @param {boolean} isLit */
  constructor(pen, level, isLit) {
    this.pen = pen;
    this.level = level;
    this.isLit = isLit;
    /** @type {number[][]} */
    this.lights = [];
  }

  /** Roofs are gilded at the last level. @param {string} color */
  gilt(color) {
    return this.level >= 4 ? GOLD : color;
  }

  /** It stands on the ground. @type {(color: string, x: number, width: number, height: number, kind?: string) => void} */
  wall(color, x, width, height, kind = "stone") {
    const { pen } = this;
    const left = x - width / 2;
    const joint = dark(color, 0.1);
    pen.box(color, left, -height, width, height);
    for (let row = 0; row < height / 3 - 1; row++) {
      const y = row * 3 - height + 2;
      if (kind === "brick" || kind === "plank") pen.box(joint, left, y, width, 1);
      for (let at = (row * 7) % 6; kind === "brick" && at < width - 3; at += 6) {
        pen.box((at + row * 5) % 7 ? joint : light(color, 0.15), left + at, y - 2, (at + row * 5) % 7 ? 1 : 3, 2);
      }
      if (kind === "stone") {
        for (const end of [0, 1]) pen.box(joint, left + end * (width - 2 - (row % 2) * 2), y - 1, 2 + (row % 2) * 2, 2);
      }
    }
    for (let at = 2; kind === "sheet" && at < width; at += 3) pen.box(joint, left + at, -height, 1, height);
    pen.box(dark(color, 0.3), left, -height, width, 2);
    pen.block(mix(color, "#8d8698", 0.65), left, -3, width, 3);
  }

  /** Tiled, with its eaves at `y`. @type {(color: string, x: number, y: number, top: number, bottom: number, height: number) => void} */
  roof(color, x, y, top, bottom, height) {
    const { pen } = this;
    const tile = this.gilt(color);
    pen.slope(tile, x, y - height, top, bottom, height);
    for (let row = 2; row < height; row += 3) {
      const half = Math.round((top + ((bottom - top) * row) / (height - 1)) / 2);
      pen.box(dark(tile, 0.16), x - half, y - height + row, 2 * half, 1);
      for (let at = 2 - half + (row % 2) * 2; at < half - 2; at += 5) {
        pen.box((at + row) % 3 ? dark(tile, 0.1) : light(tile, 0.25), x + at, y - height + row - 1, 2, 1);
      }
    }
    pen.box(light(tile), x - top / 2, y - height, top, 1);
    pen.box(dark(tile, 0.4), x - bottom / 2, y - 1, bottom, 1);
  }

  /** @type {(color: string, x: number, y: number, across: number, height: number) => void} */
  dome(color, x, y, across, height) {
    const shell = this.gilt(color);
    this.pen.oval(dark(shell, 0.18), x, y, across, height, height);
    this.pen.oval(shell, x - 1, y, across - 2, height, height);
    this.pen.oval(light(shell), x - across / 3, y - height / 2, Math.round(across / 4), Math.round(height / 4));
    this.pen.block(dark(shell, 0.3), x - across - 1, y - 1, 2 * across + 2, 2);
  }

  /** @type {(x: number, y: number, width: number, height: number) => void} */
  glass(x, y, width, height) {
    const { pen, isLit } = this;
    pen.box(isLit ? LAMP : "#5f8fc0", x, y, width, height);
    pen.box(isLit ? "#ffbf5e" : "#8fc3e6", x, y + Math.ceil(height / 2), width, Math.floor(height / 2));
    if (!isLit) pen.box("#d9f1ff", x, y, 1, 2);
    if (isLit) this.lights.push([x, y, width, height]);
  }

  /** Centred on `x`. It has a box of flowers from the first level on. @param {number} x @param {number} y */
  window(x, y, width = 7, height = 9, frame = "#fff6e0", isArched = false) {
    const { pen } = this;
    const left = x - Math.floor(width / 2);
    pen.box(frame, left - 1, y - 1, width + 2, height + 2);
    if (isArched) pen.box(frame, left + 1, y - 2, width - 2, 1);
    this.glass(left, y, width, height);
    if (isArched) for (const end of [0, width - 1]) pen.box(frame, left + end, y);
    if (width > 4) pen.box(frame, x, y, 1, height);
    pen.box(frame, left, y + Math.floor(height / 2) - 1, width, 1);
    pen.box("#2b244033", left - 1, y + height + 1, width + 2, 1);
    if (this.level >= 1 && width > 4) this.flowers(left - 1, y + height, width + 2);
  }

  /** @param {number} x @param {number} y @param {number} width */
  flowers(x, y, width) {
    this.pen.block(WOOD, x, y + 1, width, 2);
    this.pen.box("#3f9b57", x, y - 1, width, 2);
    for (let at = 0; at < width; at += 2)
      this.pen.box(PETALS[Math.abs(x + at / 2) % 3], x + at, y - 1 - ((at / 2) % 2));
  }

  /** @param {string} color @param {number} x */
  door(color, x, width = 10, height = 15) {
    const { pen } = this;
    const left = x - width / 2;
    pen.box(STONE, left - 1, -height - 1, width + 2, height + 1);
    pen.box(color, left, -height, width, height);
    pen.box(dark(color), x, -height, width > 8 ? 1 : 0, height);
    pen.box(dark(color, 0.4), left, -height, width, 1);
    this.glass(left + 1, 2 - height, width - 2, 2);
    pen.box(GOLD, x + 1, -Math.floor(height / 2));
    pen.block(STONE, left - 2, -2, width + 4, 2);
  }

  /** @param {string} text @param {number} x @param {number} y */
  sign(text, x, y, board = INK, letters = "#fff3c4") {
    const width = measure(text) + 6;
    const left = x - Math.ceil(width / 2);
    this.pen.box(this.gilt(light(board, 0.35)), left - 1, y - 1, width + 2, 9);
    this.pen.box(board, left, y, width, 7);
    write(this.pen, text, letters, x, y + 1);
    if (this.isLit) this.lights.push([left, y, width, 7]);
  }

  /** @type {(color: string, x: number, y: number, width: number) => void} */
  awning(color, x, y, width) {
    this.pen.box("#2b244040", x - width / 2, y + 4, width, 3);
    for (let at = 0; at < width; at += 3) {
      const stripe = at % 2 ? "#fff6e0" : color;
      this.pen.box(stripe, x - width / 2 + at, y, 3, 4);
      this.pen.box(dark(stripe, 0.15), x - width / 2 + at, y + 4, 3, 1);
      this.pen.box(dark(stripe, 0.15), x - width / 2 + at + 1, y + 5);
    }
  }

  /** A string of lights, from the third level on. @param {number} from @param {number} to @param {number} y */
  garland(from, to, y, sag = 3, span = 16) {
    for (let x = from; this.level >= 3 && x <= to; x++) {
      const down = y + Math.round(sag * Math.sin((((x - from) % span) / span) * Math.PI));
      this.pen.box("#4a4260", x, down);
      if ((x - from) % 4 === 1) {
        this.pen.box(BULBS[((x - from) >> 2) % BULBS.length], x, down + 1, 2, 2);
        if (this.isLit) this.lights.push([x, down + 1, 2, 2]);
      }
    }
  }

  /** @param {string} color @param {number} x @param {number} y */
  flag(color, x, y) {
    this.pen.box("#e8e2d6", x, y - 10, 1, 10);
    this.pen.stamp("ccc..cc ccccccc ccccccc ...cc..", { c: color }, x + 1, y - 10);
  }

  /** @param {number} x @param {number} y */
  clock(x, y) {
    this.pen.oval(dark(GOLD), x, y, 5);
    this.pen.oval("#fffbe8", x, y, 4);
    this.pen.stamp("k.. k.. k.. kkk", { k: INK }, x - 1, y - 3);
    if (this.isLit) this.lights.push([x - 3, y - 3, 6, 6]);
  }

  /** @param {number} x @param {number} y its foot */
  crate(x, y, size = 7) {
    this.pen.box(WOOD, x, y - size, size, size);
    this.pen.box("#d9a566", x + 1, y - size + 1, size - 2, size - 2);
    this.pen.line(WOOD, x, y - size, x + size - 1, y - 1);
  }
}

/**
 * @param {number} width @param {number} height @param {number} level @param {boolean} isLit
 * @param {(mason: Mason) => void} plan @returns {Built}
 */
export function build(width, height, level, isLit, plan) {
  /** @type {number[][]} */
  let lights = [];
  const image = sprite(width, height, (pen) => {
    const mason = new Mason(pen, level, isLit);
    plan(mason);
    lights = mason.lights;
  });
  return { image, lights };
}
