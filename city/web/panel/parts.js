// The pieces that the panel's views share.

import { iconUrl } from "../art/icons.js";
import { portraitUrl } from "../art/people.js";
import { h } from "../dom.js";
import { titleOf } from "../news.js";
import { colorOf, lookOf } from "../projects.js";
import { request } from "../server.js";
import { choose, inhabitantOf, moment, now, store } from "../store.js";
import { toast } from "../toasts.js";
import { clock, deedWords, doingWords, dollars, duration, nameOf, projectName, secondsOf, took } from "../words.js";

/** @param {string} name */
export const icon = (name, alt = "") => h("img.icon", { src: iconUrl(name), alt });
/** @param {Inhabitant} who */
export const portrait = (who) => h("img.portrait", { src: portraitUrl(lookOf(who)), alt: "" });
/** @param {string} text */
export const note = (text) => h("p.note", null, text);

/** Absent if it has nothing. @param {string} title @param {Child} content */
export const section = (title, content) =>
  content &&
  (!Array.isArray(content) || content.length > 0) &&
  h("section", { "data-key": title }, h("h3", null, title), content);

/** @param {Record<string, Child>} byLabel */
export const figures = (byLabel) =>
  h(
    "dl.figures",
    null,
    Object.entries(byLabel).map(([label, value]) => h("", null, h("dt", null, label), h("dd", null, value))),
  );

/** @param {Child} text @param {Child} figure */
export const row = (text, figure) => h(".row", null, h("span.text", null, text), h("span.figure", null, figure));

/** @template Value @param {{value?: unknown, error?: string}} answer @param {(value: Value) => Child} view */
export const once = ({ value, error }, view) => [
  error && h("p.note.failure", { role: "alert" }, error),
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
    alert.waits ? ".alert.waits" : ".alert",
    { "data-key": alert.id },
    row(h("strong", null, titleOf(alert)), duration(now() - secondsOf(alert.since))),
    h("p", null, alert.where),
    h(
      "p",
      null,
      alert.how.split("`").map((part, index) => (index % 2 ? h("kbd", null, part) : part)),
    ),
    alert.waits && h(".buttons", null, openers(alert)),
  );

/** @param {Inhabitant} who */
export function statusRow(who) {
  const { status, action } = who;
  const since = status === "working" ? action?.running && action.since : who.since;
  const isStopped = who.resumes_at || who.flags?.includes("suspended");
  const ends = store.reel || isStopped || !["idle", "held"].includes(status) ? [] : store.state.alerts;
  const end = ends.find(
    ({ session_id, kind }) => session_id === who.id && ["finished", "error", "budget"].includes(kind),
  );
  const isOver = status === "working" && action?.tool && !action.running;
  const words = end ? end.what.replace(/^(has|is) /, "") : `${isOver ? "after " : ""}${doingWords(who)}`;
  return row(
    [icon(end?.kind === "error" ? "failure" : status, status), words],
    since && duration(moment().at - secondsOf(since)),
  );
}

/** @param {Inhabitant} who */
export function card(who) {
  return h(
    `button.card.${who.status}${who.parent_id ? ".agent" : ""}`,
    { "data-key": who.id, "--color": colorOf(who.project), onclick: () => choose({ chosen: who }) },
    portrait(who),
    row(
      [h("strong", null, nameOf(who)), " ", h("small", null, who.task)],
      who.cost_usd != null && dollars(who.cost_usd),
    ),
    statusRow(who),
  );
}

/** @param {Deed} deed */
export function deedRow(deed, isNamed = true) {
  const type = deed.inhabitant === deed.session_id ? null : deed.agent;
  const onclick = () => choose({ chosen: inhabitantOf(deed.inhabitant, deed.project, type) });
  return h(
    `${isNamed ? "button" : "div"}.deed.${deed.kind}`,
    { "data-key": deed.id, "--color": colorOf(deed.project), onclick: isNamed ? onclick : null },
    h("time", null, clock(secondsOf(deed.time))),
    icon(deed.kind === "failure" ? "failure" : deed.building),
    h(
      "span.text",
      null,
      isNamed && h("b", null, projectName(deed.project), type && ` › ${type}`, " "),
      deedWords(deed),
    ),
    (deed.duration_s ?? 0) >= 1 && h("span.figure", null, took(deed.duration_s ?? 0)),
  );
}
