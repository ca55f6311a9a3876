// Figures and names as people read them, spelled as in the terminal.

import { clock, secondsOf } from "./clock.js";
import { moment, store } from "./store.js";

/** @param {number} number */
const two = (number) => String(number).padStart(2, "0");
export const grouped = new Intl.NumberFormat("en-US").format;
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number | null | undefined} usd */
export function dollars(usd) {
  if (usd == null) return "–";
  return usd > 1e-9 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ",")}`;
}

/** @param {number} share */
export const percent = (share) => `${share > 99 && share < 100 ? 99 : Math.round(share)}%`;

/** @param {number} count */
export function tokens(count) {
  if (count >= 999500) return `${Number((count / 1e6).toFixed(1))}M`;
  return count < 1000 ? String(count) : `${Number((count / 1000).toFixed(count < 9950 ? 1 : 0))}k`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [minutes, hours] = [Math.floor(whole / 60), Math.floor(whole / 3600)];
  if (whole < 60) return `${whole}s`;
  if (minutes < 60) return minutes < 10 ? `${minutes}m${two(whole % 60)}s` : `${minutes}m`;
  if (hours < 24) return `${hours}h${two(minutes % 60)}`;
  const days = Math.floor(hours / 24);
  return days < 10 && hours % 24 ? `${days}d${hours % 24}h` : `${days}d`;
}

/** Of a call. @param {number} seconds */
export const took = (seconds) => (seconds < 10 ? `${seconds.toFixed(1)}s` : duration(seconds));

/** @type {{of: unknown[], byName: Map<string, string[]>}} */
let known = { of: [], byName: new Map() };

/** The projects whose folders have this name. @param {string} name */
function projectsNamed(name) {
  const { projects, inhabitants } = store.state;
  if (known.of[0] !== projects || known.of[1] !== inhabitants) {
    known = { of: [projects, inhabitants], byName: new Map() };
    for (const path of new Set([...projects, ...inhabitants].map((each) => each.project ?? ""))) {
      const last = path.split("/").pop() ?? "";
      known.byName.set(last, [...(known.byName.get(last) ?? []), path]);
    }
  }
  return known.byName.get(name) ?? [];
}

/** With as many of the folders above it as tell it from the others. @param {string | null} project */
export function projectName(project) {
  const parts = project?.split("/") ?? [""];
  const others = projectsNamed(parts[parts.length - 1]).filter((each) => each !== project);
  let depth = 1;
  while (depth < parts.length && others.some((each) => each.endsWith(`/${parts.slice(-depth).join("/")}`))) depth++;
  const name = [...(parts.slice(-depth).join("/") || project || "no project")];
  return name.length > 28 ? `${name.slice(0, 16).join("")}…${name.slice(-10).join("")}` : name.join("");
}

/** Sessions of one project are told apart by their branches, or else by their ids. @param {Inhabitant} who */
export function nameOf(who) {
  if (who.type || who.nickname) return who.type ?? who.nickname ?? "";
  const others = moment().inhabitants.filter(
    (each) => each.project === who.project && !each.type && each.building && !each.nickname && each.id !== who.id,
  );
  const isOwnBranch = who.branch && others.every((each) => each.branch !== who.branch);
  return projectName(who.project) + (others.length ? ` ${isOwnBranch ? who.branch : shortId(who.id).slice(0, 4)}` : "");
}

/** @param {{tool: string | null, text: string | null}} call */
export const callWords = ({ tool, text }) => [tool, text].filter(Boolean).join(": ");

/** @param {CityEvent} cityEvent */
export function eventWords(cityEvent) {
  if (cityEvent.kind === "prompt") return cityEvent.text ? `“${cityEvent.text}”` : "A prompt";
  if (cityEvent.kind === "answer") return "Finished";
  if (cityEvent.kind === "agent") return `Started: ${cityEvent.text || cityEvent.agent}`;
  if (cityEvent.kind === "wait") return `Waited for you: ${cityEvent.tool}`;
  return cityEvent.kind === "failure"
    ? callWords({ ...cityEvent, tool: `${cityEvent.tool ?? "A call"} failed` })
    : callWords(cityEvent);
}

/** The status, or what the Sessions tab says in its place, such as `asks` or `looping`. @param {Inhabitant} who */
export const wordOf = (who) => who.word ?? who.status;

/** @param {Inhabitant} who */
export const needsYou = (who) => ["waiting", "asks"].includes(wordOf(who));

/** @param {Inhabitant} who */
export function doingWords(who) {
  const { action, said, held_for, loops, resumes_at } = who;
  const words = {
    idle: "Resting",
    waiting: "Waits for you",
    asks: `Asks: ${said}`,
    held: held_for ? `Held: ${held_for}` : "Held",
    looping: loops?.[0] && `Looping ×${loops[0].count}: ${callWords(loops[0])}`,
    limited: resumes_at && `Limited, resumes ${clock(secondsOf(resumes_at))}`,
    suspended: "Suspended",
    ended: "Gone home",
    awaited: "Not here yet",
    absent: "Not here on this day",
  }[wordOf(who)];
  if (words || !action) return words || "Thinking";
  return action.tool ? callWords(action) : `“${action.text}”`;
}

/** @param {Inhabitant} who */
export const collisionWords = ({ collisions = [] }) =>
  collisions.map(
    ({ name, files, count }) => `Collides with ${name} in ${files[0]}${count > 1 ? ` and ${count - 1} more` : ""}`,
  );

/**
 * As `short_id` in text/ids.py.
 * @param {string} id
 */
export const shortId = (id) => (/^(.{13}-7|..._.{17})/.test(id) ? id.slice(-8) : id.slice(0, 8));

/** @param {Building} building */
export const usesWords = ({ id, uses }) => counted(uses ?? 0, id === "square" ? "active day" : "use");

/** @param {Alert} alert */
export const needsAnswer = (alert) => alert.waits || alert.asks;
