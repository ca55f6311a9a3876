// Starting a replay, and its bar.

import { find, h, typed } from "./dom.js";
import { Reel } from "./reel.js";
import { address, request } from "./server.js";
import { changed, choose, inhabitantOf, now, store } from "./store.js";
import { toast } from "./toasts.js";
import { clock, dayName, dayOf, secondsOf } from "./words.js";

let starts = 0;

/** With `found`, it stands still at that moment. @param {string} day @param {{time: string, session_id: string}} [found] */
export async function replay(day, found) {
  const start = ++starts;
  try {
    const { date, events } = await request(address("events", { day }));
    if (start !== starts) return;
    if (!events.length) throw new Error(`there is nothing to replay on ${dayName(date)}`);
    const reel = new Reel(date, events);
    reel.isPlaying = !found;
    if (found) reel.seekTime(secondsOf(found.time));
    choose({ reel, room: "" });
    const deed = reel.past().findLast((each) => each.session_id === found?.session_id);
    choose({
      chosen: deed
        ? inhabitantOf(deed.inhabitant, deed.project, deed.inhabitant === deed.session_id ? null : deed.agent)
        : null,
    });
  } catch (error) {
    toast({ icon: "failure", title: "No replay", lines: [/** @type {Error} */ (error).message] });
  }
}

export function goLive() {
  starts++;
  if (find("#replay").contains(document.activeElement)) find("#header .group button").focus();
  choose({ reel: null, chosen: null });
}

export const replayLatest = () =>
  replay(store.state.inhabitants.some((who) => who.action) ? "" : (store.state.days[0] ?? ""));

/** @param {Partial<Reel>} choices */
function set(choices) {
  Object.assign(store.reel ?? {}, choices);
  changed();
}

export function playOrPause() {
  const { reel } = store;
  if (reel && reel.position >= reel.length) reel.seek(0);
  set({ isPlaying: !reel?.isPlaying });
}

/** @param {string} day @param {(day: string) => void} onChoice */
export function dayChooser(day, onChoice) {
  const days = [...new Set([dayOf(now()), day, ...store.state.days])].sort().reverse();
  return h(
    "select",
    { "aria-label": "Day", "data-value": day, onchange: (/** @type {Event} */ event) => onChoice(typed(event)) },
    days.map((each) => h("option", { value: each, selected: each === day }, dayName(each))),
  );
}

export function replayBar() {
  const { reel } = store;
  if (!reel) return null;
  const position = Math.round(reel.position);
  const oninput = (/** @type {Event} */ event) => {
    reel.seek(Number(typed(event)));
    changed();
  };
  return [
    dayChooser(reel.day, replay),
    h("button.play", { onclick: playOrPause }, reel.isPlaying ? "Pause" : "Play"),
    h(
      ".group",
      null,
      [1, 10, 60].map((speed) =>
        h("button", { "aria-pressed": reel.speed === speed, onclick: () => set({ speed }) }, `${speed}×`),
      ),
    ),
    h("input", {
      type: "range",
      max: Math.ceil(reel.length),
      value: position,
      "data-value": position,
      "aria-label": "Moment",
      "aria-valuetext": clock(reel.at),
      oninput,
    }),
    h("time", null, clock(reel.at)),
    h("button.primary", { onclick: goLive }, "Back to live"),
  ];
}
