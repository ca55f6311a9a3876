// Every chart can be turned into a table.

import { dayName } from "../clock.js";
import { h } from "../dom.js";
import { changed } from "../store.js";
import { dollars, grouped } from "../words.js";

const KINDS = ["read", "edit", "command", "web", "other"];
/** The titles of those that are tables now. */
const tables = new Set();

/** @param {string} title @param {Child} picture @param {string[]} heads @param {Child[][]} rows */
function chart(title, picture, heads, rows) {
  const isTable = tables.has(title);
  const onclick = () => {
    if (!tables.delete(title)) tables.add(title);
    changed();
  };
  const table = () =>
    h(
      "table",
      null,
      h(
        "tr",
        null,
        heads.map((head) => h("th", { scope: "col" }, head)),
      ),
      rows.map((cells) =>
        h(
          "tr",
          null,
          cells.map((cell) => h("td", null, cell)),
        ),
      ),
    );
  return (
    rows.length > 0 &&
    h(
      "section",
      { "data-key": title },
      h(
        "h3",
        null,
        title,
        h(
          "button.plain",
          { "aria-label": `${title} as a ${isTable ? "chart" : "table"}`, onclick },
          isTable ? "Chart" : "Table",
        ),
      ),
      isTable ? table() : picture,
    )
  );
}

/** @param {string} title @param {string[]} heads @param {{label: string, value: number, texts: string[], color?: string}[]} bars */
export function barChart(title, heads, bars) {
  const most = Math.max(1e-9, ...bars.map((bar) => bar.value));
  const picture = h(
    ".bars",
    null,
    bars.map(({ label, value, texts, color }) => [
      h("span.text", { title: label }, label),
      h("span.bar", { "--share": value / most, "--color": color ?? "var(--accent)" }),
      h("span.figure", null, texts.join(" · ")),
    ]),
  );
  return chart(
    title,
    picture,
    heads,
    bars.map(({ label, texts }) => [label, ...texts]),
  );
}

/** @param {Record<string, number>[]} hours */
export function hourChart(hours) {
  const totals = hours.map((hour) => KINDS.reduce((sum, kind) => sum + hour[kind], 0));
  const most = Math.max(1, ...totals);
  const picture = [
    h(
      ".columns",
      { role: "img", "aria-label": `Actions by hour, at most ${most}` },
      h("small", null, grouped(most)),
      hours.map((hour, index) =>
        h(
          "",
          { title: `${index}:00 · ${KINDS.map((kind) => `${hour[kind]} ${kind}`).join(", ")}` },
          KINDS.map((kind) => hour[kind] > 0 && h(`i.${kind}`, { "--share": hour[kind] / most })),
        ),
      ),
    ),
    h(
      ".axis",
      null,
      ["0:00", "6:00", "12:00", "18:00"].map((label) => h("small", null, label)),
    ),
    h(
      ".legend",
      null,
      KINDS.map((kind) => h("small", null, h(`i.${kind}`), kind)),
    ),
  ];
  const rows = hours
    .filter((_, index) => totals[index])
    .map((hour) => [`${hour.hour}:00`, ...KINDS.map((kind) => hour[kind])]);
  return chart("By hour", picture, ["Hour", ...KINDS], rows);
}

/** @param {WeekDay[]} days */
export const weekChart = (days) =>
  barChart(
    "The last 7 days",
    ["Day", "Actions", "Cost"],
    days.map(({ date, actions, cost_usd }) => ({
      label: dayName(date),
      value: actions,
      texts: [grouped(actions), dollars(cost_usd)],
    })),
  );
