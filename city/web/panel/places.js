// The panel of a building that is entered, and of a project's house.

import { house as houseSprite } from "../art/houses.js";
import { hash, kept } from "../art/pixels.js";
import { h } from "../dom.js";
import { colorOf } from "../projects.js";
import { address, asked } from "../server.js";
import { choose, inhabitantOf, moment, store } from "../store.js";
import { counted, dayName, dayOf, dollars, grouped, projectName, secondsOf } from "../words.js";
import { weekChart } from "./charts.js";
import { eventsSoFar } from "./events.js";
import { button, card, deedRow, icon, note, once, openers, section } from "./parts.js";
import { reportOf, summary } from "./report.js";

const houseUrl = kept((/** @type {string} */ color, /** @type {number} */ style) =>
  houseSprite(color, style, true).image.toDataURL(),
);

/** @param {Building} building */
export function inside({ id, name, about, level, uses, next_level_at }) {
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
        h("span.meter", { "--share": uses / (next_level_at ?? uses) }),
        ` ${counted(uses, id === "square" ? "active day" : "use")}, ${next}`,
      ),
    section("Inside", here.length ? here.map(card) : note("Nobody, just now.")),
    section(
      "History",
      eventsSoFar(id)
        .slice(-60)
        .reverse()
        .map((deed) => deedRow(deed)),
    ),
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
      sessions
        .slice(0, 20)
        .map(({ key, title, cost_usd, last_activity_at }) =>
          h(
            "button.plain.row",
            { onclick: () => choose({ chosen: inhabitantOf(key, project) }) },
            h(
              "span.text",
              null,
              h("small", null, dayName(dayOf(secondsOf(last_activity_at))), " "),
              title ?? key.slice(0, 8),
            ),
            h("span.figure", null, dollars(cost_usd)),
          ),
        ),
    ),
  ];
  return [
    h(
      ".heading",
      null,
      h("img.portrait", { src: houseUrl(colorOf(project), hash(project) % 12), alt: "" }),
      h("h2", null, projectName(project)),
      h("p", null, project),
    ),
    h(
      ".buttons",
      null,
      openers({ project }),
      button("Its report", () => choose({ house: "", tab: "report", report: { ...store.report, project } })),
    ),
    section(
      "Lives here",
      moment()
        .inhabitants.filter((who) => who.project === project && who.building)
        .map(card),
    ),
    section("Today", once(reportOf("", project), summary)),
    once(asked(address("week", { project }), 60), week),
  ];
}
