// The link: our plugin inside Claude Code. While there are rules, it asks before each request, and tells what
// the request used. It decides nothing: see step.py. Whatever fails here, the request is sent.

import type { EngineInterface as Client, ModelUsage, Register, SessionMessage } from "claude-code";
import { noteRequest, registerDialogs } from "./dialogs";
import { registerInbox, whenRulesChange } from "./inbox";
import { type OnSite, registerLine } from "./line";
import { rulesFile, slashCommand, stepCommand, stepsFolder } from "./places";

type Ask = { kind: "step" | "compaction"; agent?: string; model?: string; waits?: false };

// These call the model outside any turn.
const SPENDING_COMMANDS = ["btw", "recap", "insights"];
// These run in the middle of a turn. `/cockpit` waits for its end, and a held turn has none.
const COMMANDS = [
  { name: "cockpit-raise", description: "Add to the budget that holds this session", argumentHint: "USD" },
  { name: "cockpit-resume", description: "Go on after a pause or a loop" },
];
const CHARACTERS_PER_TOKEN = 4;
const NOTICE_MS = 400;
const QUIET_LOOKS = 8; // After so many with no notice, an idle client is left alone.

let noticeFile = "";
let notice = "";
let looksLeft = 0;
let lastGuess = 0;
let hadRules = false;

const ignore = () => undefined;

/** Shows the keeper's notice under the prompt, from now until there has been none for a while. */
function watch($: Client): void {
  const isWatching = looksLeft > 0;
  looksLeft = QUIET_LOOKS;
  if (isWatching) return;
  const timer = $.clock.every(NOTICE_MS, async () => {
    const text = await readNotice($).catch(() => "");
    if (text !== notice) $.ui.status(text || undefined);
    notice = text;
    looksLeft = text ? QUIET_LOOKS : looksLeft - 1;
    if (looksLeft <= 0) timer.cancel();
  });
}

/** A client that this one starts then loads the link, even if it leaves out the user's settings. */
async function passOn($: Client, isWanted: boolean): Promise<void> {
  const listed = (await $.env.get("CLAUDE_CODE_PLUGIN_DIRS"))?.split(":") ?? [];
  const folders = [...listed.filter((each) => each !== $.plugin.root), ...(isWanted ? [$.plugin.root] : [])];
  await $.env.set("CLAUDE_CODE_PLUGIN_DIRS", folders.join(":") || undefined);
}

async function readNotice($: Client): Promise<string> {
  return (await $.fs.exists(rulesFile)) ? (JSON.parse(await $.fs.read(noticeFile)).data.notice ?? "") : "";
}

async function hasRules($: Client): Promise<boolean> {
  const found = await $.fs.exists(rulesFile).catch(() => false);
  if (found) watch($);
  if (found !== hadRules) {
    hadRules = found;
    for (const command of found ? COMMANDS : []) $.command.register({ ...command, immediate: true }).catch(ignore);
    await passOn($, found).catch(ignore);
  }
  return found;
}

function tokensIn(messages: readonly SessionMessage[]): number {
  const texts = messages.flatMap((each) => [each.text, ...(each.toolResults ?? []).map((result) => result.text)]);
  return texts.reduce((sum, text) => sum + (text?.length ?? 0), 0) / CHARACTERS_PER_TOKEN;
}

async function factsOf($: Client, agent: string | undefined): Promise<object> {
  const { context, cost } = await $.session.usage(agent ? undefined : { breakdown: "summary" });
  const found = await (agent ? $.session.messages({ agentId: agent }) : $.session.messages());
  const messages = Array.isArray(found) ? found : [];
  const added = tokensIn(messages.slice(messages.findLastIndex((each) => each.role === "assistant") + 1));
  const facts = { usd: cost?.usd, hasReplies: Boolean(context.tokens) };
  if (agent) return { ...facts, tokens: tokensIn(messages), newTokens: added };
  // Only the client's own guess at the conversation has its attachments, such as a file named with @.
  const tokens = context.breakdown?.totalTokens ?? 0;
  const grown = tokens - Math.max(lastGuess || tokens, context.tokens ?? 0);
  lastGuess = tokens;
  return { ...facts, tokens, newTokens: Math.max(added, grown) };
}

/** Yields now and then while the request waits. Returns step.py's last word. */
async function* ask($: Client, id: string, about: Ask, signal: AbortSignal): AsyncGenerator<void, string> {
  let said = "";
  try {
    const input = JSON.stringify({
      id,
      ...about,
      ...(await factsOf($, about.agent).catch(ignore)),
      model: about.model ?? (await $.session.model()),
      session: await $.session.id(),
      project: await $.session.cwd(),
      launchedBy: await $.env.get("CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS"),
    });
    for await (const piece of $.process.spawn({ argv: stepCommand, cwd: "/", input })) {
      if (piece.stream === "stdout") said = said.slice(-8) + piece.text;
      watch($);
      if (said.endsWith(".")) yield;
    }
  } catch {}
  // A process that was killed while it waited has let nothing through.
  return said.endsWith(".") && !signal.aborted ? yield* ask($, id, about, signal) : said.replaceAll(".", "");
}

async function report($: Client, id: string, usage?: ModelUsage | null): Promise<void> {
  const done = { session: await $.session.id(), usd: (await $.session.usage()).cost?.usd, usage };
  await $.fs.write(`${stepsFolder}/${id}.done`, JSON.stringify(done));
}

/** Runs work that calls the model outside a step. Returns undefined if it is held and may not wait. */
async function ifAllowed<T>(
  $: Client,
  about: Ask,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (!(await hasRules($))) return work();
  const id = crypto.randomUUID();
  const asking = ask($, id, about, signal);
  let answer = await asking.next();
  while (!answer.done) answer = await asking.next();
  if (answer.value === "held" || signal.aborted) return undefined;
  try {
    return await work();
  } finally {
    if (answer.value === "go") await report($, id).catch(ignore);
  }
}

export const register: Register = (on) => {
  registerInbox(on);
  registerDialogs(on);
  registerLine(on as unknown as OnSite);

  on("session.start", async ($, e, next) => {
    const stdin = JSON.stringify({ kind: "start" });
    $.process.run(stepCommand, { cwd: "/", stdin }).then(({ stdout }) => {
      noticeFile = stdout;
    }, ignore);
    whenRulesChange(() => void hasRules($));
    await hasRules($);
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    noteRequest(e.agentId);
    if (!(await hasRules($))) {
      const result = yield* next(e);
      void hasRules($); // A rule that came meanwhile holds its tools at the gate.
      return result;
    }
    const id = crypto.randomUUID();
    let usage: ModelUsage | null = null;
    let isReserved = true;
    try {
      const asking = ask($, id, { kind: "step", agent: e.agentId, model: e.model }, next.signal);
      let answer = await asking.next();
      for (; !answer.done; answer = await asking.next()) {
        // Empty thinking is not shown or recorded, and tells the client that the agent has not stalled.
        if (e.agentId) yield { kind: "thinking", index: 0, text: "" };
      }
      isReserved = answer.value !== "free";
      const result = yield* next(e);
      usage = result.usage;
      watch($); // Its tools may be held at the gate.
      return result;
    } finally {
      if (isReserved) await report($, id, usage).catch(ignore);
    }
  });

  on("session.compact", async ($, e, next) => {
    const about: Ask = { kind: "compaction", agent: e.agentId, waits: e.trigger === "auto" ? undefined : false };
    return (await ifAllowed($, about, next.signal, () => next(e))) ?? { skip: "cockpit holds this session" };
  });

  on("command.run", async ($, e, next) => {
    if (SPENDING_COMMANDS.includes(e.command)) {
      const result = await ifAllowed($, { kind: "step", waits: false }, next.signal, () => next(e));
      return result ?? { text: "Not run: cockpit holds this session." };
    }
    // The skill's own hook can answer `/cockpit` too, but beside a link its text would come back as a draft.
    const ours = /^(?:cockpit:)?cockpit(?:-(raise|resume))?$/.exec(e.command);
    if (!ours) return next(e);
    const words = `${ours[1] ?? ""} ${e.args}`;
    const stdin = JSON.stringify({ session_id: await $.session.id(), command_args: words });
    const { stdout } = await $.process.run(slashCommand, { stdin });
    $.ui.log(JSON.parse(stdout).reason.replace(/^cockpit: /, ""));
    return {};
  });
};
