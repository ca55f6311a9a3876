"""The conversation or an agent of the demo. What it does, it does to real files, hooks and transcripts."""

import uuid
from dataclasses import dataclass

import msgspec

from ...config.prices import Prices
from ...model.requests import priced
from ...sources.transcripts.rows import Usage
from ...state.codec import table
from .scribe import Json, Scribe, patch, use
from .stage import Stage


@dataclass
class Actor:
    stage: Stage
    scribe: Scribe
    tokens: int = 9000
    id: str = ""
    type: str = ""
    launch: Json | None = None
    parent: "Actor | None" = None

    def _hook(self, event: str, **fields: object) -> None:
        self.stage.hook(
            event, **fields, **({"agent_id": self.id, "agent_type": self.type} if self.id else {})
        )

    def reply(self, *blocks: str | Json, adds: int = 2400) -> None:
        self.tokens += adds
        usage = msgspec.convert(self.scribe.reply(*blocks, context=self.tokens, output=620), Usage)
        self.stage.cost_usd += priced(self.scribe.model, usage, Prices())[0].usd
        if not self.id:
            self.stage.replied(self.tokens)

    def begin(self, tool: str, adds: int = 2400, **given: object) -> Json:
        call = use(tool, **given)
        self.reply(call, adds=adds)
        self._hook("PreToolUse", tool_name=tool, tool_input=given, tool_use_id=call["id"])
        return call

    def end(self, call: Json, text: str = "", failed: bool = False, **kept: object) -> None:
        self.scribe.result(call, text, failed, **kept)
        event = "PostToolUseFailure" if failed else "PostToolUse"
        self._hook(
            event,
            tool_name=call["name"],
            tool_input=call["input"],
            tool_use_id=call["id"],
            error=text * failed,
        )

    def read(self, name: str, adds: int = 2400) -> None:
        path = self.stage.project / name
        self.end(self.begin("Read", adds, file_path=str(path)), path.read_text() + "." * adds * 4)

    def write(self, name: str, new: str, old: str = "") -> None:
        """Replaces `old` with `new`, or makes the file."""
        path = self.stage.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        before = path.read_text() if old else ""
        call = self.begin("Edit" if old else "Write", file_path=str(path))
        path.write_text(after := before.replace(old, new) if old else new)
        kept = {"structuredPatch": patch(before, after)} if old else {"type": "create", "content": new}
        self.end(call, "Done.", False, **kept)

    def run(self, command: str, output: str, code: int = 0) -> None:
        self.end(
            self.begin("Bash", command=command), f"Exit code {code}\n{output}" if code else output, bool(code)
        )

    def tell(self, other: "Actor", text: str) -> None:
        self.end(self.begin("SendMessage", to=other.id, message=text), "Sent.", success=True)

    def start(self, task: str, kind: str, model: str, request: str) -> "Actor":
        call, agent_id = self.begin("Agent", description=task, prompt=request), f"a{uuid.uuid4().hex[:16]}"
        meta = {
            "agentType": kind,
            "description": task,
            "toolUseId": call["id"],
            "parentAgentId": self.id or None,
        }
        scribe = self.scribe.agent(self.stage.agents_folder, agent_id, f"claude-{model}", request, **meta)
        agent = Actor(self.stage, scribe, 9000, agent_id, kind, call, self)
        agent._hook("SubagentStart")
        self.end(call, "Started.", status="async_launched", agentId=agent_id)
        return agent

    def finish(self, answer: str) -> None:
        """An agent's parent is told, and takes its answer in."""
        self.reply(answer)
        if not (self.parent and self.launch):
            self.stage.rest()
            return
        self._hook("SubagentStop")
        task = table(self.launch["input"])["description"]
        self.parent.scribe.notify(self.id, self.launch, "completed", f'Agent "{task}" finished')
