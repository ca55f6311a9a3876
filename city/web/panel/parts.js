// The pieces that the panel's views share.

import { iconUrl } from "../art/icons.js";
import { portraitUrl } from "../art/people.js";
import { nowBadge } from "../banner.js";
import { clock, secondsOf } from "../clock.js";
import { h } from "../dom.js";
import { titleOf } from "../news.js";
import { colorOf, lookOf } from "../projects.js";
import { request } from "../server.js";
import { inhabitantBehind, now, openProfile, store } from "../store.js";
import { toast } from "../toasts.js";
import { duration, eventWords, needsAnswer, projectName, took } from "../words.js";

/** @param {string} name */
export const icon = (name, alt = "") => h("img.icon", { src: iconUrl(name), alt });
/** @param {Inhabitant} who */
export const portrait = (who) => h("img.portrait", { src: portraitUrl(lookOf(who)), alt: "" });
/** @param {string} text */
export const note = (text) => h("p.note", null, text);

/** @param {string | undefined} error */
export const failureNote = (error) => error && h("p.note.failure", { role: "alert" }, error);

/** Absent if it has nothing. @param {string} title @param {Child} content @param {Child} [mark] */
export const section = (title, content, mark) =>
  content &&
  (!Array.isArray(content) || content.length > 0) &&
  h("section", { "data-key": title }, h("h3", null, title, mark), content);

/** @param {Record<string, Child>} byLabel */
export const figures = (byLabel) =>
  h(
    "dl.figures",
    null,
    Object.entries(byLabel).map(([label, value]) => h("", null, h("dt", null, label), h("dd", null, value))),
  );

/** @param {Child} text @param {Child} figure */
export const row = (text, figure) => h(".row", null, h("span.text", null, text), h("span.figure", null, figure));

/** @param {Child} text @param {Child} figure @param {() => void} onclick */
export const linkRow = (text, figure, onclick) =>
  h("button.plain.row", { onclick }, h("span.text", null, text), h("span.figure", null, figure));

/** @template Value @param {{value?: unknown, error?: string}} answer @param {(value: Value) => Child} view */
export const once = ({ value, error }, view) => [
  failureNote(error),
  value ? view(/** @type {Value} */ (value)) : !error && note("Reading the history…"),
];

/** @param {string} action @param {Record<string, string | null>} order */
export const act = (action, order) =>
  request(`/api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(order),
  }).then(
    ({ message }) => toast({ icon: "working", title: message, staysS: 4 }),
    ({ message }) => toast({ icon: "failure", title: "That did not work", lines: [message] }),
  );

/** @param {string} text */
export const copy = (text) =>
  navigator.clipboard.writeText(text).then(
    () => toast({ icon: "working", title: "Copied.", staysS: 2 }),
    ({ message }) => toast({ icon: "failure", title: "Not copied", lines: [message] }),
  );

/** @param {string} label @param {() => void} onclick */
export const button = (label, onclick) => h("button", { "data-key": label, onclick }, label);

/** @param {{project: string | null, session_id?: string, pane?: string | null}} where */
export const openers = ({ project, session_id = "", pane }) => [
  pane && h("button.primary", { onclick: () => act("jump", { session_id }) }, "Jump to pane"),
  project && button("Open folder", () => act("folder", { project })),
  project && store.state.has_editor && button("Editor", () => act("editor", { project })),
  project && button("Copy path", () => copy(project)),
];

/** @param {Alert} alert */
export const alertCard = (alert) =>
  h(
    needsAnswer(alert) ? ".alert.waits" : ".alert",
    { "data-key": alert.id },
    row(h("strong", null, nowBadge(), titleOf(alert)), duration(now() - secondsOf(alert.since))),
    h("p", null, alert.where),
    h(
      "p",
      null,
      alert.how.split("`").map((part, index) => (index % 2 ? h("kbd", null, part) : part)),
    ),
    needsAnswer(alert) && h(".buttons", null, openers(alert)),
  );

/** @param {CityEvent} cityEvent */
export function eventRow(cityEvent, isNamed = true) {
  const type = cityEvent.inhabitant === cityEvent.session_id ? null : cityEvent.agent;
  const onclick = () => openProfile(inhabitantBehind(cityEvent));
  return h(
    `${isNamed ? "button" : "div"}.cityEvent.${cityEvent.kind}`,
    { "data-key": cityEvent.id, "--color": colorOf(cityEvent.project), onclick: isNamed ? onclick : null },
    h("time", null, clock(secondsOf(cityEvent.time))),
    icon(cityEvent.kind === "failure" ? "failure" : cityEvent.building),
    h(
      "span.text",
      null,
      isNamed && h("b", null, projectName(cityEvent.project), type && ` › ${type}`, " "),
      eventWords(cityEvent),
    ),
    (cityEvent.duration_s ?? 0) >= 1 && h("span.figure", null, took(cityEvent.duration_s ?? 0)),
  );
}
