// A day's events, and the city at any moment of it. Long pauses are left out, as in `cockpit replay`.

import { store } from "./store.js";
import { secondsOf } from "./words.js";

const [LONG_S, SHOWN_S] = [30, 3];
const [STAYS_S, AGENT_STAYS_S] = [1800, 120];
const FAILURES_COUNT_S = 600;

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

/** @typedef {{deeds: Deed[], times: number[], waits: number[][]}} Life */

/** @param {Life} life @param {number} at @returns {Inhabitant[]} */
function inhabitantAt({ deeds, times, waits }, at) {
  const index = upTo(times, at) - 1;
  if (index < 0) return [];
  const deed = deeds[index];
  const endedAt = times[index] + (deed.duration_s ?? 0);
  const wait = waits.find(([from, to]) => from <= at && at < to);
  const isAgent = deed.inhabitant !== deed.session_id;
  const rests = deed.kind === "answer" || at - endedAt > AGENT_STAYS_S;
  if (!wait && (isAgent ? rests : at - endedAt > (index + 1 < deeds.length ? STAYS_S : AGENT_STAYS_S))) return [];
  const action = { tool: deed.tool, text: deed.text, since: deed.time, running: at < endedAt };
  return [
    {
      id: deed.inhabitant,
      session_id: deed.session_id,
      parent_id: isAgent ? deed.session_id : null,
      type: isAgent ? deed.agent : null,
      project: deed.project,
      nickname: store.state.everyone.find((who) => who.id === deed.inhabitant)?.nickname,
      status: wait ? "waiting" : rests ? "idle" : "working",
      since: wait ? new Date(wait[0] * 1000).toISOString() : deed.time,
      building: rests && !wait ? "square" : deed.building,
      action: rests || deed.kind === "agent" ? null : action,
    },
  ];
}

export class Reel {
  isPlaying = false;
  speed = 10;
  position = 0;
  /** Rises with each jump, after which nobody walks to their new place. */
  jumps = 0;

  /** @param {string} day @param {Deed[]} deeds the oldest first */
  constructor(day, deeds) {
    this.day = day;
    this.deeds = deeds;
    this.times = deeds.map((deed) => secondsOf(deed.time));
    /** @type {Map<string, Life>} */
    this.lives = new Map();
    const marks = new Set(this.times);
    for (const [index, deed] of deeds.entries()) {
      const [at, seconds] = [this.times[index], deed.duration_s ?? 0];
      const life = this.lives.get(deed.inhabitant) ?? { deeds: [], times: [], waits: [] };
      this.lives.set(deed.inhabitant, life);
      marks.add(deed.kind === "wait" ? Math.max(this.times[0], at - seconds) : at + seconds);
      if (deed.kind === "wait") life.waits.push([at - seconds, at]);
      else if (deed.kind !== "failure") {
        life.deeds.push(deed);
        life.times.push(at);
      }
    }
    this.failures = deeds.filter((deed) => deed.kind === "failure");
    this.failedAt = this.failures.map((deed) => secondsOf(deed.time));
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

  /** The events so far. */
  past() {
    return this.deeds.slice(0, upTo(this.times, this.at));
  }

  moment() {
    const { at } = this;
    if (at !== this.last.at) {
      const inhabitants = [...this.lives.values()].flatMap((life) => inhabitantAt(life, at));
      const failures = this.failures.slice(upTo(this.failedAt, at - FAILURES_COUNT_S), upTo(this.failedAt, at));
      this.last = { at, inhabitants, failures };
    }
    return this.last;
  }
}
