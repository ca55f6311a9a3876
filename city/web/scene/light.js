// Shade over the whole picture, with holes where something shines; and the shadows that the sun casts.

import { kept, sheet, silhouette } from "../art/pixels.js";

const veil = Object.assign(sheet(1, 1), { key: "" });
const glow = kept((/** @type {number} */ reach, /** @type {string} */ color) => {
  const pen = sheet(2 * reach, 2 * reach);
  for (const share of [1, 0.8, 0.6, 0.4])
    pen.oval(color, reach, reach, Math.round(reach * share), Math.round(reach * share * 0.75));
  return pen.canvas;
});

/** It leaves alone what is still empty, which is the sky. @param {Pen} pen @param {Frame} frame @param {Standing[]} things */
export function paintShade(pen, { view, day }, things) {
  if (day.gloom < 0.01) return;
  const shining = things.filter(({ glow, lights }) => glow?.[2] || lights?.length);
  const spots = shining.map(({ x, y, glow, lights }) => [Math.round(x), Math.round(y), glow?.[2], lights?.length]);
  const key = [Object.values(view), day.shade, day.gloom.toFixed(3), day.isLit, spots].join();
  if (key !== veil.key) paintVeil(view, day, shining);
  veil.key = key;
  pen.context.globalCompositeOperation = "source-atop";
  pen.context.drawImage(veil.canvas, view.left, view.top);
  pen.context.globalCompositeOperation = "source-over";
}

/** @param {Area} view @param {Frame["day"]} day @param {Standing[]} things */
function paintVeil(view, day, things) {
  const [width, height] = [view.right - view.left, view.bottom - view.top];
  const { canvas, context } = veil;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.setTransform(1, 0, 0, 1, -view.left, -view.top);
  context.globalCompositeOperation = "copy";
  veil.box(
    day.shade +
      Math.round(day.gloom * 255)
        .toString(16)
        .padStart(2, "0"),
    view.left,
    view.top,
    width,
    height,
  );
  /** @param {string} color */
  const paintGlows = (color) => {
    for (const { x, y, glow: [across, down, reach] = [] } of day.isLit ? things : []) {
      if (reach) context.drawImage(glow(reach, color), Math.round(x + across - reach), Math.round(y + down - reach));
    }
  };
  context.globalCompositeOperation = "destination-out";
  paintGlows("#00000052");
  context.globalCompositeOperation = "source-over";
  paintGlows(day.gloom > 0.45 ? "#ffb84d12" : "#ffb84d08");
  for (const { x, y, lights = [] } of things) {
    for (const [across, down, wide, high] of lights) context.clearRect(x + across, y + down, wide, high);
  }
}

/** The sun is behind the city, so they fall towards us. @param {Pen} pen @param {number} arc from 0 at dawn to 1 @param {Standing[]} things */
export function paintShadows(pen, arc, things) {
  const { context } = pen;
  const low = Math.abs(arc - 0.5) * 2;
  for (const { x, y, image } of things) {
    context.save();
    context.globalAlpha = 0.17;
    context.imageSmoothingEnabled = false;
    context.transform(1, 0, (arc - 0.5) * 1.3, -0.14 - 0.22 * low ** 2, x, y - 1);
    pen.put(silhouette(image, "#2b2450"), 0, 0);
    context.restore();
  }
}
