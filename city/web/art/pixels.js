// Drawing in whole pixels. There are no image files: every sprite is painted once, and kept.

export const INK = "#2b2440";
export const GOLD = "#f2c14e";
export const LAMP = "#ffe08a";

/** @param {string} color */
const channels = (color) => [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));

/** @param {string} one @param {string} other @param {number} share of the other */
export function mix(one, other, share) {
  const to = channels(other);
  const mixed = channels(one).map((from, index) => Math.round(from + (to[index] - from) * share));
  return `#${mixed.map((each) => each.toString(16).padStart(2, "0")).join("")}`;
}

/** Shade leans to violet, and light to cream. @param {string} color */
export const dark = (color, share = 0.25) => mix(color, "#2d2150", share);
/** @param {string} color */
export const light = (color, share = 0.3) => mix(color, "#fffbe8", share);

/** The same numbers from 0 to 1 for the same seed. @param {number} seed */
export function dice(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 2246822519) >>> 0) / 2 ** 32;
  };
}

/** @param {string} text */
export const hash = (text) =>
  [...text].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 16777619), 2166136261) >>> 4;

export class Pen {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** @param {string} color @param {number} x @param {number} y */
  box(color, x, y, width = 1, height = 1) {
    this.context.fillStyle = color;
    this.context.fillRect(Math.round(x), Math.round(y), width, height);
  }

  /** A box that is lit from above. @type {(color: string, x: number, y: number, width: number, height: number) => void} */
  block(color, x, y, width, height) {
    this.box(color, x, y, width, height);
    this.box(light(color), x, y, width, 1);
    this.box(dark(color), x, y + height - 1, width, 1);
  }

  /** Around a centre. With `rows`, only so many from its top. @type {(color: string, x: number, y: number, across: number, down?: number, rows?: number) => void} */
  oval(color, x, y, across, down = across, rows = 2 * down) {
    for (let row = 0; row < rows; row++) {
      const half = Math.round(across * Math.sqrt(1 - ((row + 0.5) / down - 1) ** 2));
      this.box(color, x - half, y - down + row, 2 * half, 1);
    }
  }

  /** It widens downwards, around `x`. @type {(color: string, x: number, y: number, top: number, bottom: number, height: number) => void} */
  slope(color, x, y, top, bottom, height) {
    for (let row = 0; row < height; row++) {
      const half = Math.round((top + ((bottom - top) * row) / Math.max(1, height - 1)) / 2);
      this.box(color, x - half, y + row, 2 * half, 1);
    }
  }

  /** @type {(color: string, x: number, y: number, toX: number, toY: number) => void} */
  line(color, x, y, toX, toY) {
    const steps = Math.max(1, Math.abs(toX - x), Math.abs(toY - y));
    for (let step = 0; step <= steps; step++) {
      this.box(color, x + ((toX - x) * step) / steps, y + ((toY - y) * step) / steps);
    }
  }

  /** Rows of letters, parted by spaces. @type {(rows: string, colors: Record<string, string>, x: number, y: number) => void} */
  stamp(rows, colors, x, y) {
    for (const [down, row] of rows.split(" ").entries()) {
      for (const [across, letter] of [...row].entries()) {
        if (colors[letter]) this.box(colors[letter], x + across, y + down);
      }
    }
  }

  /** It stands on this point. @param {HTMLCanvasElement} image @param {number} x @param {number} y */
  put(image, x, y) {
    this.context.drawImage(image, Math.round(x) - image.width / 2, Math.round(y) - image.height + 1);
  }
}

/** @param {number} width @param {number} height */
export const sheet = (width, height) => new Pen(Object.assign(document.createElement("canvas"), { width, height }));

const scratch = sheet(1, 1);

/** It lasts until the next one. @param {HTMLCanvasElement} image @param {string} color */
export function silhouette(image, color) {
  const pen = scratch;
  Object.assign(pen.canvas, { width: image.width, height: image.height });
  pen.context.drawImage(image, 0, 0);
  pen.context.globalCompositeOperation = "source-in";
  pen.box(color, 0, 0, image.width, image.height);
  return pen.canvas;
}

/**
 * `paint` has its origin at the middle of the foot, so that what is above has a negative y.
 * @param {number} width even @param {number} height @param {(pen: Pen) => void} paint
 */
export function sprite(width, height, paint, outline = INK) {
  const pen = sheet(width, height);
  pen.context.translate(width / 2, height - 1);
  paint(pen);
  pen.context.resetTransform();
  if (outline) {
    const edge = silhouette(pen.canvas, outline);
    pen.context.globalCompositeOperation = "destination-over";
    for (const step of [-1, 1]) {
      pen.context.drawImage(edge, step, 0);
      pen.context.drawImage(edge, 0, step);
    }
  }
  return pen.canvas;
}

/**
 * Remembers what `make` gave for the last few thousand lists of arguments.
 * @template {(string | number | boolean)[]} Given @template Made @param {(...given: Given) => Made} make
 */
export function kept(make) {
  /** @type {Map<string, Made>} */
  const made = new Map();
  return (/** @type {Given} */ ...given) => {
    const key = given.join();
    if (made.size > 6000) made.clear();
    if (!made.has(key)) made.set(key, make(...given));
    return /** @type {Made} */ (made.get(key));
  };
}
