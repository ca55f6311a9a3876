// All talk with the server.

import { forgetToken, signedFetch } from "./access.js";
import { secondsOf } from "./clock.js";
import { changed, choose, now, store } from "./store.js";

const SILENCE_MS = 25000;
const STREAMS = 3;
export const EVENTS_KEPT = 300;

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const response = await signedFetch(path, options).catch(() => {
    throw new Error("the server does not answer");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** @param {string} route @param {Record<string, string>} query */
export const address = (route, query) =>
  `/api/${route}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;

/** @type {Map<string, {path: string, value?: unknown, error?: string, at: number, isAsking: boolean}>} */
const answers = new Map();

/**
 * The last answer, at once. It is asked for again once it is older than `freshS`.
 * @param {string} path @param {number} freshS @param {string} [slot] answers that may stand in for each other
 * @returns {{value?: unknown, error?: string}}
 */
export function asked(path, freshS, slot = path) {
  const known = answers.get(slot) ?? { path, at: Number.NEGATIVE_INFINITY, isAsking: false };
  const age = (performance.now() - known.at) / 1000;
  answers.delete(slot);
  answers.set(slot, known);
  if (answers.size > 30) answers.delete([...answers.keys()][0]);
  const isDue = age > (known.error ? Math.min(freshS, 15) : freshS) || (known.path !== path && age > 1.5);
  if (isDue && !known.isAsking && !store.trouble) {
    Object.assign(known, { path, isAsking: true });
    request(path)
      .then(
        (value) => Object.assign(known, { value, error: "" }),
        (error) => Object.assign(known, { error: error.message }),
      )
      .then(() => Object.assign(known, { at: performance.now(), isAsking: false }) && changed());
  }
  return known;
}

/** @param {Partial<State> & {time: string}} message */
function take({ time, events = [], ...parts }) {
  // Any list, answer or replay that the page holds may have some of what the user has had forgotten.
  if (parts.forgot_at && "forgot_at" in store.state && parts.forgot_at !== store.state.forgot_at) location.reload();
  if (parts.inhabitants)
    Object.assign(parts, { everyone: parts.inhabitants, inhabitants: parts.inhabitants.filter((who) => !who.hidden) });
  const all = new Map([...store.state.events, ...events].map((cityEvent) => [cityEvent.id, cityEvent]));
  const latest = [...all.values()]
    .sort((one, other) => secondsOf(one.time) - secondsOf(other.time))
    .slice(-EVENTS_KEPT);
  const skew = secondsOf(time) - Date.now() / 1000;
  const state = { ...store.state, ...parts, events: latest };
  choose({ state, trouble: "", lostAt: 0, skew: Math.abs(skew) > 2 ? skew : 0 });
}

/** @param {"lost" | "locked"} trouble */
const lose = (trouble) => choose({ trouble, lostAt: now() });

/** Until the stream ends or falls silent. An EventSource could not send our header. Returns the status. */
async function readStream() {
  const silence = new AbortController();
  let watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
  try {
    const response = await signedFetch("/api/stream", { signal: silence.signal });
    const reader = response.ok ? response.body?.pipeThrough(new TextDecoderStream()).getReader() : null;
    let rest = "";
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
      const messages = (rest + chunk.value).split("\n\n");
      rest = messages.pop() ?? "";
      for (const message of messages) take(JSON.parse(message.slice("data: ".length)));
    }
    return response.status;
  } finally {
    clearTimeout(watchdog);
  }
}

async function listen() {
  const isRefused = (await readStream().catch(() => 0)) === 401;
  forgetToken();
  lose(isRefused ? "locked" : "lost");
  setTimeout(listen, isRefused ? 5000 : 1000);
}

/** A browser has only six connections for all its tabs of one server. Past a few, a tab asks each second. */
export async function connect() {
  for (let stream = 0; stream < STREAMS; stream++) {
    await navigator.locks.request(`stream ${stream}`, { ifAvailable: true }, (lock) => lock && new Promise(listen));
  }
  await request("/api/state").then(take, () => lose("lost"));
  setTimeout(connect, 1000);
}
