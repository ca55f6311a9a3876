import { HORIZON, WIDTH } from "../scene/map.js";
import { dice, mix } from "./pixels.js";

/** The hour; the sky's top and its foot; the colour of the shade, and its depth. @type {[number, string, string, string, number][]} */
const HOURS = [
  [0, "#0b1033", "#27306b", "#0d1245", 0.66],
  [5, "#0b1033", "#27306b", "#0d1245", 0.66],
  [6.3, "#5a68b8", "#ffb48c", "#6b3a7a", 0.3],
  [8, "#62b2f0", "#cdeeff", "#ffd9a0", 0],
  [16.8, "#62b2f0", "#cdeeff", "#ffb070", 0],
  [18.4, "#6a5fb5", "#ffa166", "#8a3560", 0.28],
  [20, "#0b1033", "#27306b", "#0d1245", 0.66],
  [24, "#0b1033", "#27306b", "#0d1245", 0.66],
];

/** @param {number} hour @param {boolean} isRaining @returns {Daylight} */
export function daylight(hour, isRaining) {
  const next = HOURS.findIndex(([from]) => from > hour);
  const [one, other] = [HOURS[next - 1], HOURS[next]];
  const share = (hour - one[0]) / (other[0] - one[0]);
  const gloom = one[4] + (other[4] - one[4]) * share;
  const wet = isRaining ? 0.75 - gloom : 0;
  const isDay = hour >= 6 && hour < 19;
  return {
    top: mix(mix(one[1], other[1], share), "#4b556f", wet),
    foot: mix(mix(one[2], other[2], share), "#8f9ab0", wet),
    shade: mix(mix(one[3], other[3], share), "#1d2848", isRaining ? wet / 0.75 : 0),
    gloom: isRaining ? Math.max(gloom, 0.32) : gloom,
    arc: isDay ? (hour - 6) / 13 : ((hour + 5) % 24) / 11,
    isDay,
    isLit: gloom > 0.2 || isRaining,
    isRaining,
  };
}

/** @param {Pen} pen @param {Area} view @param {Daylight} day @param {number} time */
export function paintSky(pen, { left, top, right }, day, time) {
  const width = right - left;
  const height = HORIZON - top;
  for (let band = 0; band < 12; band++) {
    pen.box(
      mix(day.top, day.foot, (band / 11) ** 1.5),
      left,
      top + (band * height) / 12,
      width,
      Math.ceil(height / 12) + 1,
    );
  }
  const roll = dice(5);
  for (let star = 0; day.gloom > 0.45 && !day.isRaining && star < 90; star++) {
    pen.box(Math.sin(time + star * 7) > 0.3 ? "#fffbe8" : "#8c96d6", left + roll() * width, top + roll() * height);
  }
  const x = Math.round(20 + day.arc * (WIDTH - 40));
  const y = Math.round(44 - Math.sin(day.arc * Math.PI) ** 0.6 * (30 - Math.max(top, -60) / 2));
  if (!day.isRaining) {
    pen.oval(day.isDay ? "#fff6c944" : "#cfd8ff22", x, y, 12);
    pen.oval(day.isDay ? mix("#fff3a8", "#ffb45e", day.gloom * 3) : "#eef1ff", x, y, 8);
    if (!day.isDay)
      pen.stamp("cc...... cc....c. ........ ........ ....ccc. .c..ccc. .....c..", { c: "#c5cbea" }, x - 4, y - 4);
  }
  const shape = dice(11);
  const cloud = day.isRaining
    ? mix(day.top, day.foot, 0.3)
    : mix(day.foot, "#ffffff", Math.max(0.06, 0.9 - day.gloom * 1.5));
  for (let index = 0; index < (day.isRaining ? 22 : 7); index++) {
    const size = 9 + Math.floor(shape() * 9);
    const across = left - 40 + ((shape() * (width + 80) + time * (1 + shape() * 2)) % (width + 80));
    const down = Math.round(top + 14 + shape() * (height - 44));
    pen.oval(cloud, across, down, size + 8, 4, 4);
    pen.oval(cloud, across - 4, down - 2, size - 2, 7, 7);
    pen.oval(cloud, across + 7, down - 2, size - 4, 5, 5);
    pen.box(mix(cloud, day.top, 0.2), across - size - 6, down, 2 * size + 12, 1);
  }
}
