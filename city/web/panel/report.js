import { clock, secondsOf, today } from "../clock.js";
import { chooser, h } from "../dom.js";
import { colorOf } from "../projects.js";
import { dayChooser, goLive, replay } from "../replay.js";
import { address, asked } from "../server.js";
import { choose, openEvents, store } from "../store.js";
import { callWords, dollars, duration, grouped, projectName, took } from "../words.js";
import { barChart, hourChart, weekChart } from "./charts.js";
import { longList } from "./lists.js";
import { button, copy, figures, note, once, row, section } from "./parts.js";

/** @param {string} day @param {string} project */
export const reportOf = (day, project) => asked(address("report", { day, project }), day === today() ? 15 : 300);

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

/** @param {DayReport} day */
function download({ markdown, date }) {
  const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  h("a", { href, download: `${date}.md` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {string} title @param {CountedFile[]} files @param {DayReport} day */
const topFiles = (title, files, day) =>
  section(
    `${title}: the top ${files.length}`,
    files.map(({ path, project, count }) =>
      row([day.projects.length > 1 && h("small", null, projectName(project), " "), path], `${count}×`),
    ),
  );

/** @param {DayReport} day */
function failures({ date, errors, failures: total, has_detail }) {
  const failure = (/** @type {DayReport["errors"][0]} */ each) =>
    h(
      "button.result",
      { onclick: () => replay(date, each) },
      h("small", null, `${clock(secondsOf(each.time))} ${callWords(each)}`),
      h("span.failure", null, each.error),
    );
  const seeAll = () => {
    goLive();
    openEvents({ day: date, whose: store.report.project, kind: "failure" });
  };
  const isCut = has_detail && total > errors.length;
  return section(
    isCut ? `Failures: the latest ${errors.length}` : "Failures",
    errors.length > 0 && [
      longList(`failures ${date}`, errors.toReversed(), failure),
      isCut && h(".buttons", null, button(`All ${grouped(total)} in Events`, seeAll)),
    ],
  );
}

/** @param {DayReport} day */
const details = (day) => [
  summary(day),
  h(
    ".buttons",
    null,
    button("Copy summary", () => copy(day.text)),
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
  topFiles("Most edited", day.most_edited, day),
  topFiles("Most read", day.most_read, day),
  section(
    `Slowest: the top ${day.slowest.length}`,
    day.slowest.map((each) => row(callWords(each), took(each.duration_s))),
  ),
  failures(day),
  barChart(
    "Agents by type",
    ["Type", "Started"],
    day.agents.map(({ type, count }) => ({ label: type, value: count, texts: [grouped(count)] })),
  ),
];

export function report() {
  const { reel, state } = store;
  const { project } = store.report;
  const day = store.report.day || reel?.day || today();
  const projects = new Set(["", ...state.projects.map((each) => each.project), project]);
  return [
    h(
      ".buttons",
      { "data-key": "choices" },
      dayChooser(day, (chosen) => choose({ report: { day: chosen, project } })),
      chooser(
        "Project",
        project,
        [...projects].map((each) => [each, each ? projectName(each) : "All projects"]),
        (chosen) => choose({ report: { ...store.report, project: chosen } }),
      ),
    ),
    reel && note("This is the whole day. It does not stop at the replay's moment."),
    once(reportOf(day, project), details),
  ];
}
