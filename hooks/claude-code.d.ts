// The part of Claude Code's plugin interface that the link uses, so that it can be checked with no client.
// A test checks the link against each client's own declarations too.

declare module "claude-code" {
  export type ModelUsage = { input_tokens: number; output_tokens: number };
  export type SessionMessage = { role: string; text: string; toolResults?: { text?: string }[] };
  type Usage = { context: { tokens?: number; breakdown?: { totalTokens: number } }; cost?: { usd: number } };
  type Command = { name: string; description: string; argumentHint?: string; immediate: true };
  type Piece = { stream: "stdout" | "stderr"; text: string };

  export type EngineInterface = {
    clock: Record<"after" | "every", (ms: number, work: () => void) => { cancel(): void }>;
    prompt: { submit(prompt: { text: string; asUser?: true }): Promise<{ drop?: string }> };
    command: { register(command: Command): Promise<unknown> };
    env: { get(name: string): Promise<string | undefined>; set(name: string, value?: string): Promise<void> };
    plugin: { root: string };
    fs: {
      exists(path: string): Promise<boolean>;
      read(path: string): Promise<string>;
      write(path: string, text: string): Promise<void>;
    };
    process: {
      run(argv: string[], options: { cwd?: string; stdin?: string }): Promise<{ stdout: string; exitCode: number }>;
      spawn(request: {
        argv: string[];
        cwd: string;
        input?: string;
      }): AsyncGenerator<Piece, { code: number | null; signal: string | null }>;
    };
    session: {
      id(): Promise<string>;
      cwd(): Promise<string>;
      model(): Promise<string>;
      messages(of?: { agentId: string }): Promise<SessionMessage[] | { deny: string }>;
      usage(options?: { breakdown: "summary" }): Promise<Usage>;
    };
    ui: { log(text: string): void; status(text: string | undefined): void; invalidate(event: "ui.render"): void };
  };

  type Hook<E, R> = ($: EngineInterface, e: E, next: ((e: E) => R) & { signal: AbortSignal }) => R;
  type ToolResult = { deny?: string };
  type ToolCall = { tool: string; tool_use_id: string; agentId?: string };
  type Asked = { tool_name: string; tool_input: unknown; cwd: string; agent_id?: string; agent_type?: string };
  type Stream = AsyncGenerator<{ kind: "thinking"; index: number; text: string }, { usage: ModelUsage | null }>;
  export type On = {
    (event: "tool.call", hook: Hook<ToolCall, Promise<ToolResult>>): void;
    (event: "fs.exists", matcher: { path: RegExp }, hook: Hook<{ path: string }, Promise<{ value: boolean }>>): void;
    (event: "tool.run", hook: Hook<ToolCall, ToolResult | Promise<ToolResult>>): void;
    (
      event: "tool.check",
      hook: Hook<{ tool_use_id?: string; input: unknown }, Promise<{ decision: string; reason?: string }>>,
    ): void;
    (event: "classic.PermissionRequest", hook: Hook<Asked, Promise<{ decision?: object }>>): void;
    (event: "session.start", matcher: { isInteractive: true }, hook: Hook<object, Promise<object>>): void;
    (event: "session.start" | "turn.start", hook: Hook<object, Promise<object>>): void;
    (
      event: "classic.UserPromptSubmit",
      hook: Hook<{ session_id: string }, Promise<{ block?: string; additionalContext?: string[] }>>,
    ): void;
    (event: "turn.step", hook: Hook<{ model: string; agentId?: string }, Stream>): void;
    (event: "session.compact", hook: Hook<{ trigger: string; agentId?: string }, Promise<{ skip?: string }>>): void;
    (event: "command.run", hook: Hook<{ command: string; args: string }, Promise<{ text?: string }>>): void;
  };
  export type Register = (on: On) => void;
}
