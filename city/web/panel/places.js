// The panel of a building that is entered, and of a project's house.

import { house as houseSprite } from "../art/houses.js";
import { kept } from "../art/pixels.js";
import { nowBadge } from "../banner.js";
import { lastDay, latestFirst, today } from "../clock.js";
import { h } from "../dom.js";
import { colorOf, styleOf } from "../projects.js";
import { address, asked } from "../server.js";
import { choose, inhabitantOf, moment, openProfile, store } from "../store.js";
import { counted, dollars, grouped, projectName, shortId, usesWords } from "../words.js";
import { cards } from "./cards.js";
import { weekChart } from "./charts.js";
import { eventList } from "./events.js";
import { longList } from "./lists.js";
import { button, icon, linkRow, note, once, openers, section } from "./parts.js";
import { reportOf, summary } from "./report.js";

const houseUrl = kept((/** @type {string} */ color, /** @type {number} */ style) =>
  houseSprite(color, style, true).image.toDataURL(),
);

/** @param {Building} building */
export function inside(building) {
  const { id, name, about, level, uses, next_level_at } = building;
  const here = moment().inhabitants.filter((who) => who.building === id);
  const next =
    next_level_at === null ? "the highest level" : `${grouped(next_level_at - (uses ?? 0))} more to level ${level + 1}`;
  return [
    h(
      ".heading",
      null,
      icon(id),
      h(
        "h2",
        null,
        name,
        " ",
        h("span.stars", { role: "img", "aria-label": `level ${level}` }, "★".repeat(level) + "☆".repeat(4 - level)),
      ),
      h("p", null, about),
    ),
    uses !== null &&
      h(
        "p.note",
        null,
        nowBadge(),
        h("span.meter", { "--share": uses / (next_level_at ?? uses) }),
        ` ${usesWords(building)}, ${next}`,
      ),
    section("Inside", here.length ? cards(here) : note("Nobody, just now.")),
    section("Visits", eventList({ building: id }, store.reel ? "None so far." : "None today.").rows),
  ];
}

/** @param {string} project */
export function house(project) {
  const week = (/** @type {Week} */ { days, sessions, totals }) => [
    weekChart(days),
    note(
      `${counted(
        days.reduce((sum, day) => sum + day.actions, 0),
        "action",
      )} and ${dollars(totals.cost_usd)} in these days.`,
    ),
    section(
      "Their sessions",
      longList(`sessions ${project}`, sessions.toSorted(latestFirst), (each) =>
        linkRow([h("small", null, lastDay(each), " "), each.title ?? shortId(each.key)], dollars(each.cost_usd), () =>
          openProfile(inhabitantOf(each.key, project)),
        ),
      ),
    ),
  ];
  return [
    h(
      ".heading",
      null,
      h("img.portrait", { src: houseUrl(colorOf(project), styleOf(project)), alt: "" }),
      h("h2", null, projectName(project)),
      h("p", null, project),
    ),
    h(
      ".buttons",
      null,
      openers({ project }),
      button("Its report", () => choose({ house: "", room: "", tab: "report", report: { ...store.report, project } })),
    ),
    section("Lives here", cards(moment().inhabitants.filter((who) => who.project === project && who.building))),
    section(
      "Today",
      [once(reportOf(today(), project), summary), once(asked(address("week", { day: today(), project }), 60), week)],
      nowBadge(),
    ),
  ];
}
