// Days and hours, in the server's time zone: that of the terminal, and of the history's days.

import { now, store } from "./store.js";

/** Seconds since 1970. @param {string | null} time */
export const secondsOf = (time) => (time ? Date.parse(time) / 1000 : 0);

/** @type {WeakMap<object, number>} */
const starts = new WeakMap();

/** @param {number} at */
function offsetAt(at) {
  const { utc_offsets } = store.state;
  const hasBegun = (/** @type {{since: string}} */ each) => {
    if (!starts.has(each)) starts.set(each, secondsOf(each.since));
    return (starts.get(each) ?? 0) <= at;
  };
  return (utc_offsets.findLast(hasBegun) ?? utc_offsets[0])?.offset_s ?? 0;
}

/** `2026-03-11T14:30:00`. @param {number} at */
const localTime = (at) => new Date((at + offsetAt(at)) * 1000).toISOString().slice(0, 19);

/** @param {number} at */
export const clock = (at) => localTime(at).slice(11);
/** `2026-03-11`. @param {number} at */
export const dayOf = (at) => localTime(at).slice(0, 10);
/** From 0 to 24. @param {number} at */
export const hourOf = (at) => (Math.floor((at + offsetAt(at)) / 60) % 1440) / 60;
export const today = () => dayOf(now());

/** @param {string} day */
export const dayName = (day) =>
  new Date(`${day}T12:00`).toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short" });

/** `UTC+09:00`; empty if the browser's clock shows the same time. */
export function otherZone() {
  const minutes = Math.trunc(offsetAt(now()) / 60);
  if (!store.state.utc_offsets.length || minutes === -new Date().getTimezoneOffset()) return "";
  return `UTC${minutes < 0 ? "−" : "+"}${new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16)}`;
}

/** @typedef {{last_activity_at: string | null}} Active a project or a session */
/** @param {Active} active */
export const lastDay = (active) => dayName(dayOf(secondsOf(active.last_activity_at)));
/** @param {Active} one @param {Active} other */
export const latestFirst = (one, other) => secondsOf(other.last_activity_at) - secondsOf(one.last_activity_at);
