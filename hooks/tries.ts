// A second, small plugin beneath the link. It tells whether a tool call still asks, and ends one that does.
//
// It cannot be part of the link. The client closes a dialog only when a whole plugin's hook has returned, and
// an older client refuses a plugin that names `tool.run`. Plugins share no memory, so the link asks it whether
// a path of the form /agent-cockpit/VERB/CALL exists.

import type { Register } from "claude-code";
import { ENDED, type Later, later } from "./shared";

type Try = { state: "asks" | "ended" | "runs" | "over"; end(): void; runs: Later<boolean>; over?: Promise<void> };

const KEPT = 200; // The link may still ask about a call that is just over.
const tries = new Map<string, Try>();

function answer(verb: string, found: Try | undefined): boolean | Promise<boolean> {
  if (verb === "knows" || !found) return Boolean(found);
  if (verb === "runs") return found.runs.promise;
  const asks = found.state === "asks";
  if (verb === "end" && asks) {
    found.state = "ended";
    found.end();
  }
  return asks;
}

export const register: Register = (on) => {
  on("tool.call", async (_$, e, next) => {
    await tries.get(e.tool_use_id)?.over; // The person's yes may still be on its way to the try before.
    for (const [id, each] of tries.size > KEPT ? tries : []) if (each.state === "over") tries.delete(id);
    const ended = later<void>();
    const own: Try = { state: "asks", end: ended.resolve, runs: later() };
    const close = () => {
      own.state = "over";
      own.runs.resolve(false);
    };
    tries.set(e.tool_use_id, own);
    const made = next(e);
    own.over = made.then(close, close);
    return Promise.race([made, ended.promise.then(() => ({ deny: ENDED }))]);
  });

  on("tool.run", (_$, e, next) => {
    const found = tries.get(e.tool_use_id);
    if (found?.state === "ended") return { deny: ENDED };
    if (found) found.state = "runs";
    found?.runs.resolve(true);
    return next(e);
  });

  on("fs.exists", { path: /^\/agent-cockpit\// }, async (_$, e) => {
    const [verb = "", id = ""] = e.path.split("/").slice(2);
    return { value: await answer(verb, tries.get(id)) };
  });
};
