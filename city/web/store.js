// What the page knows, and what the person has chosen. Whoever changes it calls `changed`.

import { focusNext } from "./dom.js";

export const store = {
  /** @type {State} */
  state: {
    everyone: [],
    inhabitants: [],
    alerts: [],
    failures: [],
    events: [],
    buildings: [],
    projects: [],
    days: [],
    achievements: null,
    today_usd: null,
    budgets: [],
    limits: [],
    has_editor: false,
    utc_offsets: [],
    problem: null,
  },
  /** What is wrong with the connection. @type {"" | "connecting" | "lost" | "locked"} */
  trouble: "connecting",
  /** When the connection was lost. Time stands still there. */
  lostAt: 0,
  /** How far the server's clock is ahead of ours. */
  skew: 0,
  /** @type {import("./reel.js").Reel | null} */
  reel: null,
  tab: "agents",
  /** The building that is entered. */
  room: "",
  /** The inhabitant whose profile is open. @type {Inhabitant | null} */
  chosen: null,
  /** The project whose house is open. */
  house: "",
  report: { day: "", project: "" },
  /** @type {EventFilter} */
  filter: { day: "", whose: "", kind: "", search: "" },
};

/** @type {(() => void)[]} */
export const watchers = [];
let isDue = false;

export function changed() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const watcher of watchers) watcher();
  });
}

/** @param {Partial<typeof store>} choices */
export function choose(choices) {
  Object.assign(store, choices);
  changed();
}

/** @param {string} tab */
export const openTab = (tab) => choose({ tab, chosen: null, house: "", room: "" });

/** @param {Inhabitant} chosen */
export function openProfile(chosen) {
  choose({ chosen });
  focusNext(".view");
}

/** @param {string} house */
export function openHouse(house) {
  choose({ house, chosen: null });
  focusNext(".view");
}

/** @param {Partial<EventFilter>} filter */
export function openEvents(filter) {
  store.filter = { day: "", whose: "", kind: "", search: "", ...filter };
  openTab("events");
}

export const now = () => store.lostAt || Date.now() / 1000 + store.skew;

/** @returns {Moment} */
export const moment = () =>
  store.reel?.moment() ?? { at: now(), inhabitants: store.state.inhabitants, failures: store.state.failures };

/** @param {string} id */
export const buildingOf = (id) => store.state.buildings.find((each) => each.id === id);

/** Also of one who has left. @param {string} id @param {string | null} project @param {string | null} type @returns {Inhabitant} */
export function inhabitantOf(id, project, type = null) {
  const session_id = type ? id.replace(/\/\d+$/, "") : id;
  const gone = {
    id,
    session_id,
    parent_id: type && session_id,
    type,
    project,
    status: "ended",
    word: store.reel?.absenceOf(id) ?? "ended",
    since: null,
    building: null,
    action: null,
  };
  return moment().inhabitants.find((each) => each.id === id) ?? gone;
}

/** @param {CityEvent} cityEvent */
export const inhabitantBehind = ({ inhabitant, session_id, project, agent }) =>
  inhabitantOf(inhabitant, project, inhabitant === session_id ? null : agent);
