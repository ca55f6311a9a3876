// Where everything is, in pixels of the picture, and how to walk from one place to another.

export const WIDTH = 560;
export const HORIZON = 70;
/** The middles of the two roads, and of the two streets that join them. */
export const ROADS = [160, 270];
export const STREETS = [172, 388];
export const HOUSES_IN_A_ROW = 9;
export const MAX_HOUSE_ROWS = 3;
const PAVEMENTS = ROADS.map((y) => y - 10);
export const FOOTPATHS = [STREETS[0] + 10, STREETS[1] - 10];
export const FOUNTAIN = { x: 296, y: 234 };

/** Where each stands, how much room it takes, and how wide its yard is. @type {Record<string, Plot>} */
export const PLOTS = {
  library: { x: 88, y: 124, width: 104, height: 74, yard: 130 },
  town_hall: { x: 280, y: 124, width: 124, height: 70, yard: 170 },
  laboratory: { x: 470, y: 124, width: 104, height: 64, yard: 130 },
  workshop: { x: 88, y: 234, width: 104, height: 58, yard: 130 },
  square: { x: 222, y: 216, width: 62, height: 44, yard: 170 },
  post_office: { x: 441, y: 234, width: 68, height: 50, yard: 66 },
  warehouse: { x: 518, y: 234, width: 68, height: 48, yard: 66 },
};

/** @param {number} row */
export const laneOf = (row) => 332 + 58 * row;
/** @param {number} rows of houses */
export const shoreOf = (rows) => laneOf(rows - 1) + 24;
/** @param {number} rows */
export const heightOf = (rows) => shoreOf(rows) + 20;

/** The street fills from its middle. @param {number} index */
export function houseAt(index) {
  const x = [280, 220, 340, 142, 418, 88, 472, 34, 526][index % HOUSES_IN_A_ROW];
  return { x, y: laneOf(Math.floor(index / HOUSES_IN_A_ROW)) - 11 };
}

/** A place to stand. Those that come later stand further from the door. @param {string} id @param {number} slot */
export function spotAt(id, slot) {
  const plot = PLOTS[id];
  const isSquare = id === "square";
  const columns = 2 * Math.floor(plot.yard / 52) + 1;
  const column = slot % columns;
  const round = Math.floor(slot / columns);
  const aside = Math.ceil(column / 2) * (column % 2 ? -1 : 1);
  return {
    x: (isSquare ? 272 : plot.x) + aside * 22 + [0, 11, 5, -6][round % 4] + (round >> 2),
    y: (isSquare ? 238 : plot.y) + [12, 21, 6, 17][round % 4] + (column % 2) * 2,
  };
}

/** The pavement or the lane that leads past a point. @param {Point} point */
function wayPast({ y }) {
  if (y < 176) return PAVEMENTS[0];
  return y < 290 ? PAVEMENTS[1] : laneOf(Math.max(0, Math.round((y - laneOf(0)) / 58)));
}

/** The corners of a walk. @param {Point} from @param {Point} to @returns {Point[]} */
export function route(from, to) {
  const [start, end] = [wayPast(from), wayPast(to)];
  const last = [{ x: to.x, y: end }, to];
  if (FOOTPATHS.includes(from.x)) return [{ x: from.x, y: end }, ...last];
  if (start === end) return Math.abs(from.x - to.x) < 30 ? [to] : [{ x: from.x, y: start }, ...last];
  const [west, east] = FOOTPATHS.map((x) => Math.abs(from.x - x) + Math.abs(to.x - x));
  const x = FOOTPATHS[Number(east < west)];
  return [{ x: from.x, y: start }, { x, y: start }, { x, y: end }, ...last];
}

/** Moves so far along a path, which loses the corners that it passes. @type {(mover: Mover, distance: number) => void} */
export function advance(mover, distance) {
  let left = distance;
  while (left > 0 && mover.path.length) {
    const [across, down] = [mover.path[0].x - mover.x, mover.path[0].y - mover.y];
    const length = Math.hypot(across, down);
    if (length) {
      mover.facing = Math.abs(across) > Math.abs(down) ? (across > 0 ? "right" : "left") : down > 0 ? "down" : "up";
    }
    if (length <= left) Object.assign(mover, mover.path.shift());
    else Object.assign(mover, { x: mover.x + (across * left) / length, y: mover.y + (down * left) / length });
    left -= length;
  }
}
