// Paints a room, with those who are in it.

import { BULBS } from "../art/mason.js";
import { dice } from "../art/pixels.js";
import { desk, ROOM, room, STATIONS, WINDOWS } from "../art/rooms.js";
import { buildingOf } from "../store.js";
import { paintFire, paintRain, smoking } from "./effects.js";
import { spriteOf, walkers } from "./walkers.js";

/** Each has a workstation, while they last. @param {string} id @returns {(Point & {walker: Walker})[]} */
export const guestsOf = (id) =>
  [...walkers.values()]
    .filter((walker) => walker.place === id)
    .map((walker) => {
      const { x, y } = STATIONS[walker.slot % STATIONS.length];
      const round = Math.floor(walker.slot / STATIONS.length);
      const [across, down] = round
        ? [((round * 17) % 51) - 25, 14 + (round % 2) * 5]
        : [-7, walker.who.type ? -11 : -9];
      return { walker, x: x + across, y: y + down };
    });

/** What rises from a workstation that is in use. @type {Record<string, string>} */
const MOTES = { workshop: "#ffd27a", laboratory: "#c792ff", square: "#ffffff", library: "#fff3c4" };

/** @param {Pen} pen @param {Frame} frame @param {string} id */
export function paintIndoors(pen, frame, id) {
  const { day, time } = frame;
  for (const { x, y, width, height } of WINDOWS) {
    pen.box(day.top, x, y, width, height);
    pen.box(day.foot, x, y + 18, width, 18);
    pen.oval(day.gloom > 0.4 ? "#27406b" : "#74b08a", x + 10, y + height, 22, 8);
    const roll = dice(x);
    for (let star = 0; day.gloom > 0.45 && !day.isRaining && star < 6; star++)
      pen.box(BULBS[1], x + roll() * width, y + roll() * 24);
    if (day.isRaining)
      for (const later of [0, 0.2, 0.4])
        paintRain(pen, { left: x, top: y, right: x + width, bottom: y + height + 20 }, time + later);
  }
  pen.context.drawImage(room(id, buildingOf(id)?.level ?? 0), 0, 0);
  for (const { x, width } of day.isLit ? [] : WINDOWS) {
    for (let row = 0; row < 26; row++)
      pen.box("#fff6c930", x + row * (0.5 - day.arc) * 2, ROOM.floor + 8 + row, width, 1);
  }
  const guests = guestsOf(id);
  const people = guests.map(({ walker, x, y }) => ({ x, y, image: spriteOf(walker, frame, true) }));
  for (const { x, y } of STATIONS) pen.box("#2b244030", x - 19, y - 1, 38, 3);
  for (const { image, x, y } of [...people, ...STATIONS.map((at) => ({ ...at, image: desk(id) }))].sort(
    (one, other) => one.y - other.y,
  ))
    pen.put(image, x, y);
  for (const { walker, x, y } of MOTES[id] ? guests : []) {
    for (let mote = 0; walker.slot < STATIONS.length && walker.who.status !== "waiting" && mote < 5; mote++) {
      const age = (time * (id === "workshop" ? 2 : 0.5) + mote / 5) % 1;
      pen.box(MOTES[id], x + 13 + (mote - 2) * age * (id === "workshop" ? 6 : 1.5), y - 7 - Math.sin(age * 2) * 11);
    }
  }
  if (smoking(frame).has(id)) paintFire(pen, 160, 150, time);
}
