import { GOLD, kept, sprite } from "./pixels.js";

const COLORS = {
  w: "#fffbe8",
  y: GOLD,
  r: "#ef4f5a",
  b: "#6fb7f2",
  g: "#6fd88a",
  s: "#b9bfd3",
  n: "#b07a4f",
  k: "#2b2440",
  v: "#b79cf2",
};

/** @type {Record<string, string>} */
const ICONS = {
  working: "...s... .sssss. .ss.ss. ss...ss .ss.ss. .sssss. ...s...",
  looping: "..rrr.r .r...rr r...rrr r...... r.....r .r...r. ..rrr..",
  limited: "nnnnnnn .wyyyw. ..wyw.. ...y... ..w.w.. .wyyyw. nnnnnnn",
  asks: ".rrrrr. rrwwwrr rrrrwrr rrrwwrr rrrrrrr rrrwrrr .rrrrr.",
  waiting: ".rrrrr. rrrwrrr rrrwrrr rrrwrrr rrrrrrr rrrwrrr .rrrrr.",
  idle: "....... .bbbbb. ....b.. ...b... ..b.... .bbbbb. .......",
  held: ".yyyyy. yykykyy yykykyy yykykyy yykykyy yykykyy .yyyyy.",
  ended: "...r... ..rrr.. .rrrrr. rrrrrrr .wwwww. .wwnww. .wwnww.",
  failure: "...r... ..rr... ..rrr.r .rryrrr rryyyrr rrywyrr .ryyyr.",
  medal: "rr...bb .rr.bb. ..yyy.. .yywyy. .yyyyy. .yyyyy. ..yyy..",
  star: "...y... ...y... yyyyyyy .yyyyy. ..yyy.. .yy.yy. .y...y.",
  town_hall: "...r... .rrrrr. rrrrrrr .w.w.w. .w.w.w. .w.w.w. sssssss",
  library: "....... www.www wswwwsw wwwswww wswswsw wwwswww bbbbbbb",
  workshop: ".sssss. .ssssss .sssss. ...n... ...n... ...n... ...n...",
  laboratory: "..www.. ..w.w.. ..w.w.. .wgggw. wggwggw wgggggw .wwwww.",
  post_office: "....... wwwwwww swwwwws wswwwsw wwsrsww wwwwwww .......",
  warehouse: "....... nnnynnn nnnynnn nnnnnnn nwwnnnn nnnnnnn .......",
  square: ".s.s... ....... wnnnwww wwwww.w wwwwwww .www... sssss..",
};

export const icon = kept((/** @type {string} */ name) =>
  sprite(10, 9, (pen) => pen.stamp(ICONS[name], COLORS, -4, -7)),
);

export const iconUrl = kept((/** @type {string} */ name) => icon(name).toDataURL());

/** The name of the icon for a status. @param {Inhabitant} who */
export const statusIcon = ({ word, status }) => (word && word in ICONS ? word : status);
