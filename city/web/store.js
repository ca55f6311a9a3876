// What the page knows, and what the person has chosen. Whoever changes it calls `changed`.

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
    waited_today_s: 0,
    budgets: [],
    limits: [],
    has_editor: false,
    problem: null,
  },
  /** What is wrong with the connection. */
  trouble: "Connecting…",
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
  filter: { inhabitant: "", kind: "", search: "" },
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

export const now = () => Date.now() / 1000 + store.skew;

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
    since: null,
    building: null,
    action: null,
  };
  return moment().inhabitants.find((each) => each.id === id) ?? gone;
}
