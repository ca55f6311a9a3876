// Which part of the picture is shown, and how large. The canvas has the picture's own pixels, and CSS enlarges it.

import { find } from "../dom.js";
import { changed } from "../store.js";

const ZOOMS = [1, 1.6, 2.5, 4];
export const camera = { zoom: 0, scale: 1, centre: /** @type {Point | null} */ (null), moves: 0 };
const stage = find("#stage");
const size = { width: 1, height: 1 };
let placed = "";

/** @param {number} steps */
export function zoomBy(steps) {
  camera.zoom = Math.max(0, Math.min(ZOOMS.length - 1, camera.zoom + steps));
  camera.moves++;
  changed();
}

/** In pixels of the screen. @param {number} across @param {number} down */
export function panBy(across, down) {
  const { centre, scale } = camera;
  if (centre) camera.centre = { x: centre.x + across / scale, y: centre.y + down / scale };
  camera.moves++;
}

/**
 * Fits a picture of this size into the stage, and gives what is seen of it.
 * @param {number} width @param {number} height @param {boolean} isRoom which has nothing around it @returns {Area}
 */
export function aim(width, height, isRoom) {
  const fit = Math.min(size.width / width, size.height / height) * devicePixelRatio * (isRoom ? 1 : ZOOMS[camera.zoom]);
  // A whole number of the screen's pixels for each of ours, where that wastes little.
  const scale = Math.max(0.2, Math.floor(fit) > fit * 0.9 ? Math.floor(fit) : fit) / devicePixelRatio;
  const [across, down] = isRoom ? [width, height] : [Math.ceil(size.width / scale), Math.ceil(size.height / scale)];
  /** @type {(at: number | undefined, seen: number, whole: number) => number} */
  const start = (at, seen, whole) =>
    seen >= whole ? (whole - seen) / 2 : Math.max(0, Math.min(whole - seen, (at ?? whole / 2) - seen / 2));
  const [x, y] = [start(camera.centre?.x, across, width), start(camera.centre?.y, down, height)];
  const [left, top] = [Math.round(x), Math.round(y < 0 ? y * 1.3 : y)];
  Object.assign(camera, { scale }, isRoom || { centre: { x: x + across / 2, y: y + down / 2 } });
  if (placed !== `${[scale, across, down, left, top]}`) {
    placed = `${[scale, across, down, left, top]}`;
    const { style } = find("#world");
    for (const [name, value] of Object.entries({ scale, across, down, left, top }))
      style.setProperty(`--${name}`, String(value));
    stage.classList.toggle("small", scale < 1.2);
    stage.classList.toggle("zoomed", camera.zoom > 0 && !isRoom);
  }
  return { left, top, right: left + across, bottom: top + down };
}

new ResizeObserver(([{ contentRect }]) => {
  Object.assign(size, { width: contentRect.width || 1, height: contentRect.height || 1 });
  camera.moves++;
}).observe(stage);

let dragged = 0;
stage.addEventListener("pointerdown", () => {
  dragged = 0;
});
stage.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (!buttons || !camera.zoom) return;
  dragged += Math.abs(movementX) + Math.abs(movementY);
  panBy(-movementX, -movementY);
});
stage.addEventListener("click", (event) => dragged > 8 && event.detail && event.stopPropagation(), true);
stage.addEventListener("focusin", ({ target }) => {
  if (!(target instanceof HTMLElement && target.matches(".place:focus-visible"))) return;
  const [place, frame] = [target.getBoundingClientRect(), stage.getBoundingClientRect()];
  panBy(
    (place.left + place.right - frame.left - frame.right) / 2,
    (place.top + place.bottom - frame.top - frame.bottom) / 2,
  );
});
