// A day's events, and the city at any moment of it. Long pauses are left out, as in `cockpit replay`.

import { secondsOf } from "./clock.js";
import { RAIN_S } from "./scene/effects.js";
import { store } from "./store.js";

const [LONG_S, SHOWN_S] = [30, 3];
const [STAYS_S, AGENT_STAYS_S] = [1800, 120];

/** How many of the sorted `values` are not above `value`. @param {number[]} values @param {number} value */
function upTo(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @typedef {{cityEvents: CityEvent[], times: number[], waits: number[][]}} Life */

/** @param {Life} life @param {number} at @returns {Inhabitant[]} */
function inhabitantAt({ cityEvents, times, waits }, at) {
  const index = upTo(times, at) - 1;
  if (index < 0) return [];
  const cityEvent = cityEvents[index];
  const endedAt = times[index] + (cityEvent.duration_s ?? 0);
  const wait = waits.find(([from, to]) => from <= at && at < to);
  const isAgent = cityEvent.inhabitant !== cityEvent.session_id;
  const rests = cityEvent.kind === "answer" || at - endedAt > AGENT_STAYS_S;
  if (!wait && (isAgent ? rests : at - endedAt > (index + 1 < cityEvents.length ? STAYS_S : AGENT_STAYS_S))) return [];
  const action = { tool: cityEvent.tool, text: cityEvent.text, since: cityEvent.time, running: at < endedAt };
  return [
    {
      id: cityEvent.inhabitant,
      session_id: cityEvent.session_id,
      parent_id: isAgent ? cityEvent.session_id : null,
      type: isAgent ? cityEvent.agent : null,
      project: cityEvent.project,
      nickname: store.state.everyone.find((who) => who.id === cityEvent.inhabitant)?.nickname,
      status: wait ? "waiting" : rests ? "idle" : "working",
      since: wait ? new Date(wait[0] * 1000).toISOString() : cityEvent.time,
      building: rests && !wait ? "square" : cityEvent.building,
      action: rests || cityEvent.kind === "agent" ? null : action,
    },
  ];
}

export class Reel {
  isPlaying = false;
  speed = 10;
  position = 0;
  /** Rises with each jump, after which nobody walks to their new place. */
  jumps = 0;

  /** @param {string} day @param {CityEvent[]} cityEvents the oldest first */
  constructor(day, cityEvents) {
    this.day = day;
    this.cityEvents = cityEvents;
    this.times = cityEvents.map((cityEvent) => secondsOf(cityEvent.time));
    /** @type {Map<string, Life>} */
    this.lives = new Map();
    const marks = new Set(this.times);
    for (const [index, cityEvent] of cityEvents.entries()) {
      const [at, seconds] = [this.times[index], cityEvent.duration_s ?? 0];
      const life = this.lives.get(cityEvent.inhabitant) ?? { cityEvents: [], times: [], waits: [] };
      this.lives.set(cityEvent.inhabitant, life);
      marks.add(cityEvent.kind === "wait" ? Math.max(this.times[0], at - seconds) : at + seconds);
      if (cityEvent.kind === "wait") life.waits.push([at - seconds, at]);
      else if (cityEvent.kind !== "failure") {
        life.cityEvents.push(cityEvent);
        life.times.push(at);
      }
    }
    this.failures = cityEvents.filter((cityEvent) => cityEvent.kind === "failure");
    this.failedAt = this.failures.map((cityEvent) => secondsOf(cityEvent.time));
    this.marks = [...marks].sort((one, other) => one - other);
    let played = 0;
    this.played = this.marks.map((at, index) => {
      const gap = index && at - this.marks[index - 1];
      played += gap > LONG_S ? SHOWN_S : gap;
      return played;
    });
    this.length = played + 1;
    /** @type {Moment} */
    this.last = { at: 0, inhabitants: [], failures: [] };
  }

  get at() {
    const index = Math.max(0, upTo(this.played, this.position) - 1);
    return this.marks[index] + this.position - this.played[index];
  }

  /** @param {number} position */
  seek(position) {
    this.position = Math.max(0, Math.min(this.length, position));
    this.jumps++;
  }

  /** To just after a moment. @param {number} at */
  seekTime(at) {
    this.seek(this.played[Math.max(0, upTo(this.marks, at + 0.0005) - 1)] + 0.0002);
  }

  /** @param {number} seconds */
  run(seconds) {
    if (this.isPlaying) this.position = Math.min(this.length, this.position + seconds * this.speed);
    this.isPlaying &&= this.position < this.length;
  }

  /** Why an inhabitant is not in the city at this moment. @param {string} id */
  absenceOf(id) {
    const times = this.lives.get(id)?.times;
    return !times ? "absent" : times[times.length - 1] > this.at ? "awaited" : "ended";
  }

  /** The events so far. */
  past() {
    return this.cityEvents.slice(0, upTo(this.times, this.at));
  }

  moment() {
    const { at } = this;
    if (at !== this.last.at) {
      const inhabitants = [...this.lives.values()].flatMap((life) => inhabitantAt(life, at));
      const failures = this.failures.slice(upTo(this.failedAt, at - RAIN_S), upTo(this.failedAt, at));
      this.last = { at, inhabitants, failures };
    }
    return this.last;
  }
}
