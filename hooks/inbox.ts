// The link's inbox: a named pipe on which cockpit writes one letter to a line. See state/inbox.py.
// A process that is blocked on the pipe costs an idle client nothing, and no letter is ever stored.

import type { EngineInterface as Client, On } from "claude-code";
import { type AskTries, answerDialog, openDialogs, type Verdict, watchDialogs } from "./dialogs";
import { takeUpdate } from "./line";
import { linksFolder, reviewsFolder } from "./places";
import { later } from "./shared";

type Letter = { id: string; session: string; patienceMs: number } & (
  | { kind: "rules" }
  | { kind: "line"; after: string; line: string }
  | { kind: "dialogs" }
  | { kind: "answer"; call: string; verdict: Verdict }
  | { kind: "prompt"; text: string; isPersons: boolean }
);
type Submitted = { drop?: string };

// The subshell ends `cat` when the client dies, which closes the socket.
const LISTENS = `umask 077; mkdir -p "$1" && cd "$1" && rm -f $PPID.in && mkfifo $PPID.in || exit
[ -S /dev/fd/1 ] && { read _ <&1; kill $$; } &
exec cat 0<>$PPID.in`;
const REPLIES = '[ -p "$1" ] && exec cat 1<>"$1"';
const SHELL = ["/bin/sh", "-c"];
const NAME = "agent-cockpit-link";

let onRules = () => {};
let nextTurn = later<void>();
let lastSubmitted: Promise<unknown> = Promise.resolve();

export function whenRulesChange(work: () => void): void {
  onRules = work;
}

async function orLate<T>($: Client, work: Promise<T>, patienceMs: number): Promise<T | { isLate: true }> {
  const late = later<{ isLate: true }>();
  const timer = $.clock.after(patienceMs, () => late.resolve({ isLate: true }));
  return Promise.race([work, late.promise]).finally(() => timer.cancel());
}

/** Esc throws away what a plugin has queued. The client may then take no more until the person has typed. */
async function seeThrough($: Client, text: string, first: Promise<Submitted>, submit: () => Promise<Submitted>) {
  if (!(await first).drop || !(await submit()).drop) return;
  $.ui.log(`This will be sent after your next prompt: ${text}`);
  await nextTurn.promise;
  const { drop } = await submit();
  if (drop) $.ui.log(`Not sent, because ${drop}: ${text}`);
}

async function deliver($: Client, text: string, isPersons: boolean, patienceMs: number): Promise<object> {
  // One at a time, or the client would make one turn of all that are queued.
  const submit = () => {
    const submitted = lastSubmitted.then(() => $.prompt.submit(isPersons ? { text, asUser: true } : { text }));
    lastSubmitted = submitted.catch(() => undefined);
    return submitted;
  };
  const submitted = submit();
  const found = await orLate($, submitted, patienceMs);
  if (!("isLate" in found)) return { drop: found.drop };
  seeThrough($, text, submitted, submit).catch((error) => $.ui.log(`Not sent (${error}): ${text}`));
  return found;
}

async function carryOut($: Client, letter: Letter): Promise<object | undefined> {
  const askTries: AskTries = (verb, id) => $.fs.exists(`/agent-cockpit/${verb}/${id}`);
  if (letter.kind === "dialogs") return { dialogs: await openDialogs(askTries) };
  // Either this removes the claim, or a sender that has given up does.
  if ((await $.process.run(["rm", `${linksFolder}/${letter.id}.claim`], { cwd: "/" })).exitCode) return undefined;
  if (letter.session !== (await $.session.id())) return { isGone: true };
  if (letter.kind === "prompt") return deliver($, letter.text, letter.isPersons, letter.patienceMs);
  if (letter.kind === "answer")
    return orLate($, answerDialog(letter.call, letter.verdict, askTries), letter.patienceMs);
}

async function take($: Client, line: string): Promise<void> {
  const letter: Letter = JSON.parse(line);
  if (letter.kind === "rules") return onRules();
  if (letter.kind === "line") return takeUpdate(letter.after, letter.line) ? $.ui.invalidate("ui.render") : undefined;
  const reply = await carryOut($, letter).catch((error) => ({ error: String(error) }));
  const argv = [...SHELL, REPLIES, NAME, `${linksFolder}/${letter.id}.reply`];
  if (reply) await $.process.run(argv, { cwd: "/", stdin: `${JSON.stringify(reply)}\n` });
}

async function listen($: Client): Promise<void> {
  watchDialogs();
  let rest = "";
  for await (const piece of $.process.spawn({ argv: [...SHELL, LISTENS, NAME, linksFolder], cwd: "/" })) {
    const lines = (rest + piece.text).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) take($, line).catch(() => undefined);
  }
}

async function readNote($: Client, path: string): Promise<string> {
  try {
    return (await $.fs.exists(path)) ? await $.fs.read(path) : "";
  } catch {
    return "";
  }
}

export function registerInbox(on: On): void {
  on("session.start", { isInteractive: true }, ($, e, next) => {
    listen($).catch(() => undefined);
    return next(e);
  });

  // What the person has undone goes to the model with the next prompt. See actions/undo.py.
  on("classic.UserPromptSubmit", async ($, e, next) => {
    const path = `${reviewsFolder}/${e.session_id}/note.txt`;
    const [note, result] = await Promise.all([readNote($, path), next(e)]);
    if (!note) return result;
    const isTold = !result.block && note === (await readNote($, path));
    if (isTold) await $.process.run(["rm", "-f", path], { cwd: "/" }).catch(() => undefined);
    return { ...result, additionalContext: [...(result.additionalContext ?? []), note] };
  });

  on("turn.start", (_$, e, next) => {
    nextTurn.resolve();
    nextTurn = later();
    return next(e);
  });
}
