import { h, typed } from "../dom.js";
import { colorOf } from "../projects.js";
import { dayChooser, replay } from "../replay.js";
import { address, asked } from "../server.js";
import { buildingOf, choose, now, store } from "../store.js";
import { callWords, clock, dayOf, dollars, duration, grouped, projectName, secondsOf, took } from "../words.js";
import { barChart, hourChart, weekChart } from "./charts.js";
import { button, copy, figures, icon, note, once, row, section } from "./parts.js";

/** With no day, it is the server's today. @param {string} day @param {string} project */
export const reportOf = (day, project) =>
  asked(address("report", { day, project }), day && day !== dayOf(now()) ? 300 : 15);

/** @param {DayReport} day */
export const summary = (day) => [
  figures({
    Actions: grouped(day.actions),
    Active: duration(day.active_s),
    Cost: dollars(day.cost_usd),
    Prompts: grouped(day.prompts),
    Failures: grouped(day.failures),
    "Waited for you": duration(day.waited_s),
  }),
  (day.unattributed_usd ?? 0) >= 0.005 &&
    note(`Claude Code charged ${dollars(day.unattributed_usd)} more, for calls that are in no transcript.`),
  day.unpriced_models.length > 0 && note(`No price for ${day.unpriced_models.join(", ")}.`),
];

export const today = () =>
  once(reportOf("", ""), (/** @type {DayReport} */ day) => [
    summary(day),
    barChart(
      "Visits",
      ["Building", "Visits"],
      Object.entries(day.visits)
        .sort((one, other) => other[1] - one[1])
        .map(([id, count]) => ({ label: buildingOf(id)?.name ?? id, value: count, texts: [grouped(count)] })),
    ),
    hourChart(day.hours),
    section(
      "The city",
      store.state.buildings.map(({ id, name, level, uses }) =>
        h(
          "button.plain.row",
          { onclick: () => choose({ room: id }) },
          h("span.text", null, icon(id), name, " ", h("span.stars", null, "★".repeat(level))),
          h("span.figure", null, grouped(uses ?? 0)),
        ),
      ),
    ),
  ]);

/** @param {DayReport} day */
function download({ markdown, date }) {
  const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  h("a", { href, download: `${date}.md` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {Achievement} medal */
const medal = ({ name, rule, earned, earned_on, progress, goal }) =>
  h(
    earned ? ".medal.earned" : ".medal",
    null,
    icon("medal"),
    h("strong", null, name),
    h("small", null, rule),
    earned
      ? h("small", null, `Earned ${earned_on}`)
      : h("small", null, h("span.meter", { "--share": progress / goal }), ` ${grouped(progress)} of ${grouped(goal)}`),
  );

/** @param {DayReport} day */
const details = (day) => [
  summary(day),
  h(
    ".buttons",
    null,
    button("Copy summary", () => copy(day.markdown)),
    button("Download .md", () => download(day)),
    button("Replay this day", () => replay(day.date)),
  ),
  !day.has_detail && note("Only the figures of this day are still kept."),
  hourChart(day.hours),
  barChart(
    "Time by project",
    ["Project", "Active"],
    day.projects.map(({ project, active_s }) => ({
      label: projectName(project),
      value: active_s,
      texts: [duration(active_s)],
      color: colorOf(project),
    })),
  ),
  weekChart(day.last_7_days),
  section(
    "Most edited",
    day.most_edited.map(({ path, count }) => row(path, `${count}×`)),
  ),
  section(
    "Most read",
    day.most_read.map(({ path, count }) => row(path, `${count}×`)),
  ),
  section(
    "Slowest",
    day.slowest.slice(0, 5).map((each) => row(callWords(each), took(each.duration_s))),
  ),
  section(
    "Failures",
    day.errors
      .slice(-10)
      .reverse()
      .map((each) =>
        h(
          "button.result",
          { onclick: () => replay(day.date, each) },
          h("small", null, `${clock(secondsOf(each.time))} ${callWords(each)}`),
          h("span.failure", null, each.error),
        ),
      ),
  ),
  barChart(
    "Agents by type",
    ["Type", "Started"],
    day.agents.map(({ type, count }) => ({ label: type, value: count, texts: [grouped(count)] })),
  ),
];

export function report() {
  const { day, project } = store.report;
  const projects = ["", ...new Set([project, ...store.state.projects.map((each) => each.project)].filter(Boolean))];
  const onchange = (/** @type {Event} */ event) => choose({ report: { day, project: typed(event) } });
  const medals = store.state.achievements ?? [];
  return [
    h(
      ".buttons",
      { "data-key": "choices" },
      dayChooser(day || dayOf(now()), (chosen) => choose({ report: { day: chosen, project } })),
      h(
        "select",
        { "aria-label": "Project", "data-value": project, onchange },
        projects.map((each) =>
          h("option", { value: each, selected: each === project }, each ? projectName(each) : "All projects"),
        ),
      ),
    ),
    once(reportOf(day, project), details),
    section("Achievements", medals.length > 0 && h(".medals", null, medals.map(medal))),
  ];
}
