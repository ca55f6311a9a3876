// Figures and names as people read them, spelled as in the terminal.

import { moment, store } from "./store.js";

/** Seconds since 1970. @param {string | null} time */
export const secondsOf = (time) => (time ? Date.parse(time) / 1000 : 0);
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
  return hours < 24 ? `${hours}h${two(minutes % 60)}` : `${Math.floor(hours / 24)}d${hours % 24}h`;
}

/** Of a call. @param {number} seconds */
export const took = (seconds) => (seconds < 10 ? `${seconds.toFixed(1)}s` : duration(seconds));

/** @param {number} at */
export const clock = (at) => new Date(at * 1000).toTimeString().slice(0, 8);

/** `2026-03-11`, by the local clock. @param {number} at */
export function dayOf(at) {
  const date = new Date(at * 1000);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** @param {string} day */
export const dayName = (day) =>
  new Date(`${day}T12:00`).toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short" });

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
  return projectName(who.project) + (others.length ? ` ${isOwnBranch ? who.branch : who.id.slice(0, 4)}` : "");
}

/** @param {{tool: string | null, text: string | null}} call */
export const callWords = ({ tool, text }) => [tool, text].filter(Boolean).join(": ");

/** @param {Deed} deed */
export function deedWords(deed) {
  if (deed.kind === "prompt") return deed.text ? `“${deed.text}”` : "A prompt";
  if (deed.kind === "answer") return "Finished";
  if (deed.kind === "agent") return `Started: ${deed.text || deed.agent}`;
  if (deed.kind === "wait") return `Waited for you: ${deed.tool}`;
  return deed.kind === "failure" ? callWords({ ...deed, tool: `${deed.tool ?? "A call"} failed` }) : callWords(deed);
}

/** @param {Inhabitant} who */
export function doingWords({ status, action, flags, resumes_at }) {
  if (flags?.includes("suspended")) return "Suspended";
  if (status === "idle" && resumes_at) return `Limited, resumes ${clock(secondsOf(resumes_at))}`;
  const resting = { idle: "Resting", held: "Held", ended: "Gone home", waiting: "Waits for you" }[status];
  if (resting || !action) return resting ?? "Thinking";
  return action.tool ? callWords(action) : `“${action.text}”`;
}
