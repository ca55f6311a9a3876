// The link's part in answering a dialog from outside. An answer is tied to one tool call, and no key is pressed.
//
// The conversation's dialog shows while its PermissionRequest hook waits, and the client takes whichever answer
// comes first. An agent's would not show until that hook had returned. So tries.ts ends its call, which closes
// the dialog, and the call is made again with the answer.

import type { EngineInterface as Client, On } from "claude-code";
import { ENDED, type Later, later } from "./shared";

export type Verdict =
  { behavior: "allow"; updatedInput?: Record<string, unknown> } | { behavior: "deny"; message: string };
export type AskTries = (verb: "knows" | "asks" | "end" | "runs", id: string) => Promise<boolean>;
type Outcome = { hasRun?: boolean; result?: object };

type Call = {
  tool: string;
  agent?: string;
  checked?: string; // The input for which the client needs a permission.
  reason?: string; // Why the client asks.
  shown?: { input: unknown; agentType?: string; cwd: string }; // Set once the dialog is the person's to answer.
  hook?: Later<Verdict>; // While its PermissionRequest hook waits.
  verdict?: Verdict;
  isMadeAgain?: boolean;
  outcome: Later<Outcome>;
};

const SKIPPED = "Cancelled, because the user has refused a call before this one.";
// A hook may wait only on the client. This ends with the client, since its output is a socket.
const WAITS = ["/bin/sh", "-c", "read _ <&1", "agent-cockpit-link"];

const calls = new Map<string, Call>();
const refused = new Set<string | undefined>(); // The agents whose present reply has had a call refused.
let isWatched = false;

export function noteRequest(agent: string | undefined): void {
  refused.delete(agent);
}

export function watchDialogs(): void {
  isWatched = true;
}

export async function openDialogs(askTries: AskTries): Promise<object[]> {
  const found = [];
  for (const [id, { tool, checked, reason, shown, hook, verdict }] of [...calls]) {
    if (checked === undefined || verdict) continue;
    const isKnown = await askTries("knows", id);
    if (isKnown && !(await askTries("asks", id))) continue;
    const input = shown?.input ?? JSON.parse(checked);
    found.push({ id, tool, reason, ...shown, input, isShown: !!shown, canAnswer: isKnown || !!hook });
  }
  return found;
}

/** Resolves when the call runs or ends. */
export async function answerDialog(id: string, verdict: Verdict, askTries: AskTries): Promise<object> {
  const call = calls.get(id);
  if (call?.checked === undefined || call.verdict) return { isGone: true };
  call.verdict = verdict;
  const [hook, seesRuns] = [call.hook, await askTries("knows", id)];
  if (!(seesRuns ? await askTries(hook ? "asks" : "end", id) : hook)) return { isGone: true };
  if (verdict.behavior === "deny") refused.add(call.agent);
  hook?.resolve(verdict);
  // Whose answer a question got shows only in its result.
  if (hook && seesRuns && !(verdict.behavior === "allow" && verdict.updatedInput)) {
    if (await askTries("runs", id)) {
      call.outcome.resolve({ hasRun: true });
      refused.delete(call.agent);
    }
  }
  return { ...(await call.outcome.promise), seesRuns };
}

/** A PermissionRequest does not name its call. */
function askerOf(tool: string, agent: string | undefined, input: unknown): Call | undefined {
  const asking = [...calls.values()].filter(
    (call) => call.tool === tool && call.agent === agent && call.checked && !call.shown,
  );
  return asking.length === 1 ? asking[0] : asking.find((call) => call.checked === JSON.stringify(input));
}

async function whileWaiting<T>($: Client, work: Promise<T>): Promise<T | undefined> {
  const waiting = $.process.spawn({ argv: WAITS, cwd: "/" });
  const ended = waiting.next().then(
    () => undefined,
    () => undefined,
  );
  try {
    return await Promise.race([work, ended]);
  } finally {
    void waiting.return({ code: null, signal: null }).catch(() => undefined);
  }
}

export function registerDialogs(on: On): void {
  on("tool.call", async (_$, e, next) => {
    if (!isWatched) return next(e);
    if (refused.has(e.agentId)) return { deny: SKIPPED };
    const call: Call = { tool: e.tool, agent: e.agentId, outcome: later() };
    calls.set(e.tool_use_id, call);
    let result: Awaited<ReturnType<typeof next>> | undefined;
    try {
      result = await next(e);
      if (result.deny !== ENDED || !call.verdict) return result;
      Object.assign(call, { isMadeAgain: true, shown: undefined });
      result = call.verdict.behavior === "deny" ? { deny: call.verdict.message } : await next(e);
      return result;
    } finally {
      calls.delete(e.tool_use_id);
      call.outcome.resolve({ result });
    }
  });

  on("tool.check", async (_$, e, next) => {
    const [found, call] = [await next(e), calls.get(e.tool_use_id ?? "")];
    if (!call) return found;
    const input = JSON.stringify(e.input);
    if (!call.isMadeAgain) {
      if (found.decision === "ask") Object.assign(call, { checked: input, reason: found.reason });
      return found;
    }
    if (call.checked !== input || found.decision === "deny") {
      // A hook has changed the call since it was shown. Any new dialog is for the person alone.
      call.checked = undefined;
      call.outcome.resolve({});
      return found;
    }
    if (call.verdict?.behavior === "allow" && call.verdict.updatedInput) return found;
    call.outcome.resolve({ hasRun: true });
    return { decision: "allow" };
  });

  on("classic.PermissionRequest", async ($, e, next) => {
    const call = askerOf(e.tool_name, e.agent_id, e.tool_input);
    if (call?.isMadeAgain) return { decision: call.verdict };
    const theirs = next(e); // The user's own hooks.
    if (!call) return theirs;
    const shown = { input: e.tool_input, agentType: e.agent_id && e.agent_type, cwd: e.cwd };
    if (e.agent_id) {
      if (!(await theirs).decision) call.shown = shown;
      return theirs;
    }
    const hook = later<Verdict>();
    Object.assign(call, { shown, hook });
    const ours = Promise.race([
      hook.promise.then((decision) => ({ decision })),
      call.outcome.promise.then(() => theirs),
    ]);
    const decided = await whileWaiting($, Promise.race([ours, theirs.then((each) => (each.decision ? each : ours))]));
    call.hook = undefined;
    return decided ?? theirs;
  });
}
