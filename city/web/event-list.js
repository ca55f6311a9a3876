// A day's events: those in the history, joined with those that came live, or those of a replay so far.

import { dayOf, secondsOf, today } from "./clock.js";
import { address, asked, EVENTS_KEPT } from "./server.js";
import { store } from "./store.js";

/** @typedef {{day?: string, whose?: string, kind?: string, building?: string}} Wanted */
/** @typedef {{events: CityEvent[], total: number, firsts: CityEvent[], error?: string, isComplete: boolean}} EventList */

const [FRESH_S, FAILURES_FRESH_S] = [120, 15];

/** @param {Wanted} wanted */
const testOf =
  ({ whose = "", kind = "", building = "" }) =>
  (/** @type {CityEvent} */ each) =>
    ["", each.inhabitant, each.session_id, each.project].includes(whose) &&
    ["", each.kind].includes(kind) &&
    ["", each.building].includes(building);

/** @param {Wanted} wanted @param {number} most */
function fromHistory({ day = "", whose = "", kind = "", building = "" }, most) {
  const query = { day: day || today(), kind, building, [whose.startsWith("/") ? "project" : "inhabitant"]: whose };
  // Some of them will be among the live events too.
  const [path, slot] = [address("events", { ...query, limit: String(most + EVENTS_KEPT) }), address("events", query)];
  const known = /** @type {DayEvents | undefined} */ (asked(path, FRESH_S, slot).value);
  const live = store.state.events;
  const hasGap = known && live.length === EVENTS_KEPT && secondsOf(live[0].time) > secondsOf(known.time) - 5;
  return /** @type {{value?: DayEvents, error?: string}} */ (
    asked(path, hasGap ? 3 : kind === "failure" ? FAILURES_FRESH_S : FRESH_S, slot)
  );
}

/**
 * The latest `most`, the oldest first; how many there are in all; and each inhabitant's first event.
 * @param {Wanted} wanted @param {number} most @returns {EventList}
 */
export function eventsOf(wanted, most) {
  const { reel, state } = store;
  const isWanted = testOf(wanted);
  if (reel) {
    const found = reel.past().filter(isWanted);
    const firsts = [...reel.lives.values()].flatMap((life) => life.cityEvents.slice(0, 1));
    return { events: found.slice(-most), total: found.length, firsts, isComplete: true };
  }
  const { value, error } = fromHistory(wanted, most);
  const day = wanted.day || today();
  const live = state.events.filter((each) => dayOf(secondsOf(each.time)) === day);
  // A failure can come live from a session that runs no hooks, and whose other events do not.
  const hooked = live.filter((each) => each.kind !== "failure");
  const liveFrom = new Map(hooked.toReversed().map((each) => [each.session_id, secondsOf(each.time) - 1]));
  const ids = new Set(live.map((each) => each.id));
  const { events = [], total = 0, firsts = [] } = value ?? {};
  const failures = live.filter((each) => each.kind === "failure");
  /** Not every client's hooks tell of a failure. @param {CityEvent} each */
  const cameLive = (each) =>
    ids.has(each.id) ||
    (each.kind === "failure"
      ? each.tool === "API" &&
        failures.some(
          (one) =>
            one.tool === "API" &&
            one.session_id === each.session_id &&
            Math.abs(secondsOf(one.time) - secondsOf(each.time)) < 5,
        )
      : secondsOf(each.time) >= (liveFrom.get(each.session_id) ?? 1e12));
  const earlier = events.filter((each) => !cameLive(each));
  const found = [...earlier, ...live.filter(isWanted)].sort(
    (one, other) => secondsOf(one.time) - secondsOf(other.time),
  );
  return {
    events: found.slice(-most),
    total: found.length + total - events.length,
    firsts: [...firsts, ...live],
    error,
    isComplete: Boolean(value),
  };
}
