"""The demo's main conversation or one of its agents. An actor uses real files, hooks and transcripts."""

import time
import uuid
from dataclasses import dataclass

import msgspec

from ...clients.claude.transcript.rows import Usage
from ...clients.claude.transcript.usage import request_of
from ...config.prices import Prices
from ...cost.tally import Tally
from ...state.codec import Json, table
from .sandbox import Sandbox
from .transcript_writer import TranscriptWriter, patch, use


@dataclass
class Actor:
    sandbox: Sandbox
    writer: TranscriptWriter
    tokens: int = 9000
    id: str = ""
    type: str = ""
    launch: Json | None = None
    parent: "Actor | None" = None

    def _hook(self, event: str, **fields: object) -> None:
        agent = {"agent_id": self.id, "agent_type": self.type} if self.id else {}
        self.sandbox.hook(event, **fields, **agent)

    def reply(self, *blocks: str | Json, adds: int = 2400) -> None:
        self.tokens += adds
        usage = msgspec.convert(self.writer.reply(*blocks, context=self.tokens, output=620), Usage)
        request, tally = request_of(usage, self.writer.model, 0, None), Tally()
        tally.charge(request.model, request.flags, request.figures, Prices())
        self.sandbox.cost_usd += tally.usd
        if not self.id:
            self.sandbox.tokens, self.sandbox.replied_at = self.tokens, time.time()

    def begin(self, tool: str, adds: int = 2400, **given: object) -> Json:
        call = use(tool, **given)
        self.reply(call, adds=adds)
        self._hook("PreToolUse", tool_name=tool, tool_input=given, tool_use_id=call["id"])
        return call

    def end(self, call: Json, text: str = "", failed: bool = False, **kept: object) -> None:
        self.writer.result(call, text, failed, **kept)
        event = "PostToolUseFailure" if failed else "PostToolUse"
        named = {"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call["id"]}
        self._hook(event, **named, error=text * failed)

    def read(self, name: str, adds: int = 2400) -> None:
        path = self.sandbox.project / name
        self.end(self.begin("Read", adds, file_path=str(path)), path.read_text() + "." * adds * 4)

    def write(self, name: str, new: str, old: str = "") -> None:
        """Replaces `old` with `new`, or makes the file."""
        path = self.sandbox.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        before = path.read_text() if old else ""
        call = self.begin("Edit" if old else "Write", file_path=str(path))
        path.write_text(after := before.replace(old, new) if old else new)
        kept = {"structuredPatch": patch(before, after)} if old else {"type": "create", "content": new}
        self.end(call, "Done.", False, **kept)

    def run(self, command: str, output: str) -> None:
        self.end(self.begin("Bash", command=command), output)

    def sed(self, name: str, old: str, new: str) -> None:
        path, call = self.sandbox.project / name, self.begin("Bash", command=f"sed -i s/{old}/{new}/ {name}")
        path.write_text(path.read_text().replace(old, new))
        self.end(call)

    def tell(self, other: "Actor", text: str) -> None:
        self.end(self.begin("SendMessage", to=other.id, message=text), "Sent.", success=True)

    def start(self, task: str, kind: str, model: str, request: str) -> "Actor":
        call, agent_id = self.begin("Agent", description=task, prompt=request), f"a{uuid.uuid4().hex[:16]}"
        meta = {"agentType": kind, "description": task, "toolUseId": call["id"]}
        meta["parentAgentId"] = self.id or None
        writer = self.writer.agent(self.sandbox.agents_folder, agent_id, f"claude-{model}", request, **meta)
        agent = Actor(self.sandbox, writer, 9000, agent_id, kind, call, self)
        agent._hook("SubagentStart")
        self.end(call, "Started.", status="async_launched", agentId=agent_id)
        return agent

    def finish(self, answer: str) -> None:
        """Gives the last reply. An agent also notifies its parent."""
        self.reply(answer)
        if not (self.parent and self.launch):
            self.sandbox.rest()
            return
        self._hook("SubagentStop")
        task = table(self.launch["input"])["description"]
        self.parent.writer.notify(self.id, self.launch, "completed", f'Agent "{task}" finished')
