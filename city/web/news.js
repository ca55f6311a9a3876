// Tells of what is new in the live state: alerts, levels and achievements. Also in a hidden tab, or a replay.

import { chime, notify, withdraw } from "./chimes.js";
import { goLive } from "./replay.js";
import { celebrate } from "./scene/effects.js";
import { inhabitantOf, openProfile, openTab, store } from "./store.js";
import { dismiss, toast } from "./toasts.js";
import { needsAnswer, projectName } from "./words.js";

/** @type {State | undefined} */
let before;
/** The turns that finished while this tab was hidden. @type {Set<string>} */
const unseen = new Set();

export const waits = () => store.state.alerts.filter(needsAnswer);
/** Those behind which the work stands still. */
export const urgent = () =>
  store.state.alerts.filter(
    (alert) => needsAnswer(alert) || alert.kind === "error" || alert.what.startsWith("is held"),
  );

/** @param {Alert} alert */
export function openAlert(alert) {
  if (store.reel) goLive();
  openProfile(
    store.state.inhabitants.find(({ id }) => id === alert.inhabitant) ?? inhabitantOf(alert.session_id, alert.project),
  );
}

/** @param {Alert} alert */
export const titleOf = (alert) => `${alert.name ?? projectName(alert.project)} ${alert.what}`;

/** @param {Alert} alert */
function ring(alert) {
  const lines = [alert.where, alert.how.replaceAll("`", "")];
  const onclick = () => openAlert(alert);
  const isUrgent = urgent().includes(alert);
  const icon = isUrgent ? "waiting" : alert.kind === "finished" ? "square" : "held";
  dismiss((each) => each.id === alert.id);
  toast({ id: alert.id, isLive: true, icon, title: titleOf(alert), lines, staysS: isUrgent ? 20 : 8, onclick });
  notify(alert.id, titleOf(alert), lines.join("\n"), onclick, isUrgent);
}

/** @param {State} old @param {State} state */
function congratulate(old, state) {
  const medals =
    state.achievements?.filter(
      ({ id, earned }) => earned && old.achievements?.some((each) => each.id === id && !each.earned),
    ) ?? [];
  const grown = state.buildings.filter(
    ({ level }, index) => old.buildings[index].uses !== null && level > old.buildings[index].level,
  );
  for (const { name, rule } of medals)
    toast({
      isLive: true,
      icon: "medal",
      title: `Achievement: ${name}`,
      lines: [rule],
      staysS: 10,
      onclick: () => openTab("medals"),
    });
  for (const { name, level } of grown)
    toast({ isLive: true, icon: "star", title: `${name} has reached level ${level}`, staysS: 10 });
  if (medals.length + grown.length) {
    if (!store.reel) celebrate();
    chime([523, 659, 784, 1047]);
  }
}

export function tellNews() {
  const { state } = store;
  if (!document.hidden) unseen.clear();
  showTitle();
  if (state === before || store.trouble) return;
  const old = before;
  before = state;
  const known = new Map(old?.alerts.map((alert) => [alert.id, alert]));
  const fresh = state.alerts.filter((alert) => !known.has(alert.id) && (old || urgent().includes(alert)));
  // Its hook, and the place of its pane, can come a moment after the wait itself.
  const clearer = waits().filter(
    ({ id, what, where }) => known.has(id) && (known.get(id)?.what !== what || known.get(id)?.where !== where),
  );
  for (const alert of [...fresh, ...clearer]) ring(alert);
  if (fresh.some(({ kind }) => !["context", "cache", "limit"].includes(kind)))
    chime(fresh.some((alert) => urgent().includes(alert)) ? [880, 1175] : [660]);
  for (const id of known.keys()) {
    if (state.alerts.some((alert) => alert.id === id)) continue;
    dismiss((each) => each.id === id);
    withdraw(id);
  }
  if (old) congratulate(old, state);
  for (const { id, kind, asks } of document.hidden ? fresh : []) if (kind === "finished" && !asks) unseen.add(id);
  showTitle();
}

function showTitle() {
  const count = urgent().length + store.state.alerts.filter(({ id }) => unseen.has(id)).length;
  const title = `${count ? `(${count}) ` : ""}City of agents`;
  if (document.title !== title) document.title = title;
}
