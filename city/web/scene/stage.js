// The loop that draws. It stands still in a hidden tab, and with reduced motion draws only what has changed.

import { Pen } from "../art/pixels.js";
import { ROOM } from "../art/rooms.js";
import { daylight } from "../art/sky.js";
import { hourOf } from "../clock.js";
import { find } from "../dom.js";
import { settle } from "../projects.js";
import { choose, moment, store, watchers } from "../store.js";
import { aim, camera } from "./camera.js";
import { isRaining, paintParty } from "./effects.js";
import { guestsOf, paintIndoors } from "./indoors.js";
import { heightOf, WIDTH } from "./map.js";
import { houseRows, paintOutdoors } from "./outdoors.js";
import { located, moveTags } from "./tags.js";
import { moveTraffic } from "./traffic.js";
import { moveWalkers, walkers } from "./walkers.js";

const FRAME_MS = 30;
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const pen = new Pen(/** @type {HTMLCanvasElement} */ (find("canvas")));
/** What the last frame was of. */
const last = { at: 0, reel: store.reel, jumps: -1, moves: 0, isStale: true };

/** @param {string} id */
export function locate(id) {
  const walker = walkers.get(id);
  Object.assign(located, { id, at: performance.now() });
  if (walker) camera.centre = { x: walker.x, y: walker.y };
  choose({ room: "" });
}

/** @param {number} now */
function draw(now) {
  const { reel, room } = store;
  const gap = (now - last.at) / 1000;
  const hasJumped = gap > 3 || reel !== last.reel || (reel?.jumps ?? 0) !== last.jumps;
  Object.assign(last, { at: now, reel, jumps: reel?.jumps ?? 0, moves: camera.moves, isStale: false });
  reel?.run(hasJumped ? 0 : gap);
  const present = moment();
  settle(present.inhabitants);
  const view = room ? aim(ROOM.width, ROOM.height, true) : aim(WIDTH, heightOf(houseRows()), false);
  const day = daylight(hourOf(present.at), isRaining(present));
  const frame = {
    ...present,
    view,
    day,
    time: calm.matches ? 0 : now / 1000,
    elapsed: Math.min(gap, 0.25),
    isCalm: calm.matches,
  };
  moveWalkers(frame, hasJumped, reel?.isPlaying ? Math.sqrt(reel.speed) : 1);
  moveTraffic(frame);
  const [width, height] = [view.right - view.left, view.bottom - view.top];
  if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
  pen.context.setTransform(1, 0, 0, 1, -view.left, -view.top);
  pen.context.clearRect(view.left, view.top, width, height);
  if (room) paintIndoors(pen, frame, room);
  else paintOutdoors(pen, frame);
  paintParty(pen, frame);
  moveTags(
    room ? guestsOf(room) : [...walkers.values()].map((walker) => ({ walker, x: walker.x, y: walker.y })),
    frame,
  );
}

/** @param {number} now */
function onFrame(now) {
  requestAnimationFrame(onFrame);
  const isDue = calm.matches ? last.isStale || last.moves !== camera.moves : now - last.at >= FRAME_MS;
  if (isDue && !document.hidden && store.state.buildings.length) draw(now);
}

export function startStage() {
  watchers.push(() => {
    last.isStale = true;
  });
  requestAnimationFrame(onFrame);
}
