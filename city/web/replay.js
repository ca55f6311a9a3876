// Starting a replay, and its bar.

import { clock, dayName, secondsOf, today } from "./clock.js";
import { chooser, find, focusNext, h, typed } from "./dom.js";
import { Reel } from "./reel.js";
import { address, request } from "./server.js";
import { changed, choose, inhabitantBehind, store } from "./store.js";
import { toast } from "./toasts.js";

let starts = 0;
/** The day that is being fetched. */
let wantedDay = "";

/** With `found`, it stands still at that moment. @param {string} day @param {{time: string, session_id: string}} [found] */
export async function replay(day, found) {
  const start = ++starts;
  wantedDay = day;
  try {
    const { date, events } = await request(address("events", { day }));
    if (start !== starts) return;
    if (!events.length) throw new Error(`there is nothing to replay on ${dayName(date)}`);
    const [before, reel] = [store.reel, new Reel(date, events)];
    reel.speed = before?.speed ?? reel.speed;
    reel.isPlaying = !found && (before?.isPlaying ?? true);
    if (found) reel.seekTime(secondsOf(found.time));
    choose({ reel, room: "", report: { ...store.report, day: "" } });
    const last = reel.past().findLast((each) => each.session_id === found?.session_id);
    choose({ chosen: last ? inhabitantBehind(last) : null });
    if (found || !before) focusNext("#replay .play");
  } catch (error) {
    toast({ icon: "failure", title: "No replay", lines: [/** @type {Error} */ (error).message] });
  } finally {
    if (start === starts) wantedDay = "";
  }
}

export function goLive() {
  starts++;
  wantedDay = "";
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
  const days = [...new Set([today(), day, ...store.state.days])].sort().reverse();
  return chooser(
    "Day",
    day,
    days.map((each) => [each, dayName(each)]),
    onChoice,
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
    dayChooser(wantedDay || reel.day, replay),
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
    h("button.primary", { "data-key": "live", onclick: goLive }, "Back to live"),
  ];
}
