import { nowBadge } from "../banner.js";
import { dayName, lastDay, latestFirst, today as presentDay } from "../clock.js";
import { h } from "../dom.js";
import { goTo } from "../scene/places.js";
import { buildingOf, openHouse, store } from "../store.js";
import { grouped, projectName, usesWords } from "../words.js";
import { barChart, hourChart } from "./charts.js";
import { longList } from "./lists.js";
import { icon, linkRow, once, section } from "./parts.js";
import { reportOf, summary } from "./report.js";

/** @param {DayReport} day */
const figures = (day) => [
  summary(day),
  barChart(
    "Visits",
    ["Building", "Visits"],
    Object.entries(day.visits)
      .sort((one, other) => other[1] - one[1])
      .map(([id, count]) => ({ label: buildingOf(id)?.name ?? id, value: count, texts: [grouped(count)] })),
  ),
  hourChart(day.hours),
];

/** @param {Building} building */
const buildingRow = (building) =>
  linkRow(
    [icon(building.id), building.name, " ", h("span.stars", null, "★".repeat(building.level))],
    usesWords(building),
    () => goTo(building.id),
  );

/** @param {State["projects"][0]} each */
const projectRow = (each) => linkRow(projectName(each.project), lastDay(each), () => openHouse(each.project));

export function today() {
  const { buildings, projects } = store.state;
  return [
    h("h3", { "data-key": "day" }, `Today, ${dayName(presentDay())}`, nowBadge()),
    once(reportOf(presentDay(), ""), figures),
    section("Buildings, since the history began", buildings.map(buildingRow)),
    section("Projects, by their last day", longList("projects", projects.toSorted(latestFirst), projectRow)),
  ];
}
