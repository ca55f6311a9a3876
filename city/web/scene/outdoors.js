// Paints the city.

import { building } from "../art/buildings.js";
import { paintGround } from "../art/ground.js";
import { house, mailbox } from "../art/houses.js";
import { sheet } from "../art/pixels.js";
import { bandstand, bench, bush, fountain, lamp, parasol, tree } from "../art/props.js";
import { paintSky } from "../art/sky.js";
import { colorOf, street, styleOf } from "../projects.js";
import { buildingOf } from "../store.js";
import { needsYou } from "../words.js";
import { paintFire, paintRain, paintSmoke, smoking } from "./effects.js";
import { paintShade, paintShadows } from "./light.js";
import { FOUNTAIN, HORIZON, HOUSES_IN_A_ROW, heightOf, houseAt, laneOf, PLOTS, shoreOf, WIDTH } from "./map.js";
import { paintBirds, traffic } from "./traffic.js";
import { isCrowded, spriteOf, walkers } from "./walkers.js";

const TREES = [
  [10, 116, 0],
  [156, 106, 1],
  [176, 132, 3],
  [198, 108, 0],
  [366, 108, 1],
  [384, 134, 4],
  [402, 110, 0],
  [546, 120, 1],
  [8, 204, 2],
  [150, 208, 0],
  [268, 203, 3],
  [300, 199, 1],
  [404, 201, 2],
  [478, 200, 0],
];
const BUSHES = [
  [28, 126],
  [148, 127],
  [208, 120],
  [352, 120],
  [412, 125],
  [10, 240],
  [152, 228],
  [60, 184],
  [112, 186],
  [322, 186],
];
const LAMPS = [
  [20, 147],
  [156, 147],
  [204, 147],
  [356, 147],
  [404, 147],
  [540, 147],
  [20, 257],
  [156, 257],
  [192, 256],
  [368, 256],
  [480, 257],
];

export const houseRows = () => Math.max(1, Math.ceil(street.length / HOUSES_IN_A_ROW));
/** @param {string} id */
const levelOf = (id) => buildingOf(id)?.level ?? 0;

/** Flowers, a bandstand, benches, and at last a grander fountain. @param {Frame} frame @returns {Standing[]} */
function square({ day, time }) {
  const level = levelOf("square");
  const stages = [
    [
      { ...FOUNTAIN, image: fountain(level >= 4, Math.floor(time * 5) % 6), glow: [0, -10, 26] },
      { x: 204, y: 238, image: parasol("#e2504f") },
      { x: 232, y: 234, image: parasol("#4f9f8b") },
    ],
    [262, 276, 290, 304, 318].map((x, index) => ({ x, y: 208, image: bush(index % 4) })),
    [{ x: 348, y: 218, ...bandstand(level, day.isLit) }],
    [
      [262, 222],
      [340, 234],
      [360, 234],
    ].map(([x, y]) => ({ x, y, image: bench() })),
  ];
  return stages.slice(0, level + 1).flat();
}

/** @param {Frame} frame @returns {Standing[]} */
function houses({ inhabitants }) {
  const live = new Set(inhabitants.filter((who) => who.building).map((who) => who.project));
  const waiting = new Set(inhabitants.filter(needsYou).map((who) => who.project));
  return Array.from({ length: houseRows() * HOUSES_IN_A_ROW }).flatMap((_, index) => {
    const [{ x, y }, project] = [houseAt(index), street[index]];
    if (!project)
      return [
        { x: x - 10, y: y - 4, image: tree([0, 3, 1, 4][index % 4]) },
        { x: x + 11, y, image: bush(index % 5) },
      ];
    const isLive = live.has(project);
    return [
      { x, y, ...house(colorOf(project), styleOf(project), isLive), glow: [0, 0, isLive ? 22 : 0] },
      { x: x + 23, y: y + 5, image: mailbox(waiting.has(project)) },
    ];
  });
}

/** What never moves. @param {Frame} frame @returns {Standing[]} */
function fixtures(frame) {
  const { isLit } = frame.day;
  const lamps = [
    ...LAMPS,
    ...Array.from({ length: houseRows() }).flatMap((_, row) => [
      [172, laneOf(row) - 6],
      [388, laneOf(row) - 6],
    ]),
  ];
  return [
    ...Object.entries(PLOTS).map(([id, { x, y }]) => ({ x, y, ...building(id, levelOf(id), isLit), glow: [0, 2, 34] })),
    ...TREES.map(([x, y, kind]) => ({ x, y, image: tree(kind) })),
    ...BUSHES.map(([x, y], index) => ({ x, y, image: bush(index % 6) })),
    ...lamps.map(([x, y]) => ({ x, y, image: lamp(isLit), glow: [0, -6, 26], lights: isLit ? [[-1, -20, 3, 3]] : [] })),
    ...square(frame),
    ...houses(frame),
  ];
}

let ground = { key: "", left: 0, top: 0, canvas: sheet(1, 1).canvas };

/** It is painted again only when the sun or a building has changed. @param {Frame} frame @param {Standing[]} things */
function groundFor({ view, day }, things) {
  const rows = houseRows();
  const area = {
    left: Math.min(0, view.left),
    top: Math.min(0, view.top),
    right: Math.max(WIDTH, view.right),
    bottom: Math.max(heightOf(rows), view.bottom),
  };
  const arc = day.isDay && !day.isRaining ? Math.round(day.arc * 26) / 26 : -1;
  const key = [...Object.values(area), arc, street.length, ...Object.keys(PLOTS).map(levelOf)].join();
  if (key !== ground.key) {
    const pen = sheet(area.right - area.left, area.bottom - area.top);
    pen.context.translate(-area.left, -area.top);
    paintGround(pen, area, rows);
    if (arc >= 0) paintShadows(pen, arc, things);
    ground = { key, left: area.left, top: area.top, canvas: pen.canvas };
  }
  return ground;
}

/** @param {Pen} pen @param {Frame} frame */
function paintTies(pen, { time }) {
  for (const child of walkers.values()) {
    const parent = child.place && walkers.get(child.who.parent_id ?? "");
    if (!parent) continue;
    const [across, down] = [parent.x - child.x, parent.y - child.y];
    const length = Math.hypot(across, down);
    const [wide, high] = Math.abs(across) > Math.abs(down) ? [3, 1] : [1, 3];
    const gap = Math.max(7, (length * walkers.size) / 800); // A crowd has fewer dashes.
    for (let along = 6 + (time % 1) * gap; along < length - 6; along += gap) {
      const [x, y] = [child.x + (across * along) / length, child.y - 5 + (down * along) / length];
      if (!isCrowded()) pen.box("#2b244080", x + Number(wide < 2), y + Number(high < 2), wide, high);
      pen.box(child.look.color, x, y, wide, high);
    }
  }
}

const sky = { key: "", pen: sheet(1, 1) };

/** Behind all that is painted. Clouds are slow, so it need not be new in each frame. @param {Pen} pen @param {Frame} frame */
function paintBackdrop({ context }, { view, day, time }) {
  const area = {
    left: Math.min(0, view.left),
    top: Math.min(0, view.top),
    right: Math.max(WIDTH, view.right),
    bottom: HORIZON,
  };
  const key = [...Object.values(area), day.top, day.arc, Math.floor(time * 4)].join();
  if (key !== sky.key) {
    sky.key = key;
    Object.assign(sky.pen.canvas, { width: area.right - area.left, height: HORIZON - area.top });
    sky.pen.context.translate(-area.left, -area.top);
    paintSky(sky.pen, area, day, time);
  }
  context.globalCompositeOperation = "destination-over";
  context.drawImage(sky.pen.canvas, area.left, area.top);
  context.globalCompositeOperation = "source-over";
}

/** @param {Pen} pen @param {Frame} frame */
export function paintOutdoors(pen, frame) {
  const { time, day, view } = frame;
  const fixed = fixtures(frame);
  const { canvas, left, top } = groundFor(frame, fixed);
  const people = [...walkers.values()].map((each) => ({
    x: each.x,
    y: each.y,
    image: spriteOf(each, frame),
    glow: [0, -7, isCrowded() ? 0 : 12],
  }));
  const things = [...fixed, ...traffic(frame, shoreOf(houseRows())), ...people].sort((one, other) => one.y - other.y);
  pen.context.drawImage(canvas, left, top);
  for (const { x, y } of people) pen.box("#2b244038", x - 4, y, 8, 2);
  for (const { image, x, y } of things) pen.put(image, x, y);
  if ([...walkers.values()].some((each) => each.place === "workshop"))
    paintSmoke(pen, PLOTS.workshop.x + 38, PLOTS.workshop.y - 66, time, "#f4f1ea", 4);
  paintShade(pen, frame, things);
  paintBackdrop(pen, frame);
  paintBirds(pen, frame);
  paintTies(pen, frame);
  for (const id of smoking(frame)) paintFire(pen, PLOTS[id].x + 14, PLOTS[id].y - 37, time);
  if (day.isRaining) paintRain(pen, view, time);
}
