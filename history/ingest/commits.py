"""Notes the commands that may have made commits, with the hashes that git printed."""

import re

from ...clients.records import ToolEnd, ToolStart
from ...cost.request import Request
from ...text.clean import summary
from ..index.records import AMENDS, FAILED, CommitCall

_OPTION = r"""\s+(?:-[cC]\s+(?:"[^"]*"|'[^']*'|\S)+|--?[\w-]+(?:=\S+)?)"""
_COMMITS = rf"\bgit(?:{_OPTION}){{0,12}}\s+(?:commit|cherry-pick|revert|merge)(?![\w-])"
_MADE = r"(?m)^\[(detached HEAD|\S+)(?: \([^()\n]+\))? ([0-9a-f]{4,64})\] "  # `[main 1a2b3c4] Subject`
_NONE_MADE = r"(?m)^(Already up.to.date|Fast-forward|nothing to commit|no changes added|CONFLICT)"


class CommitCalls:
    def __init__(self) -> None:
        self.rows: dict[int, CommitCall] = {}
        self._second, self._requests = 0, list[int]()

    def note(self, request: Request) -> None:
        """The history has a request's time only to the second."""
        if int(request.at) != self._second:
            self._second, self._requests = int(request.at), []
        self._requests.append(request.key)

    def begin(self, key: int, start: ToolStart) -> None:
        if re.search(_COMMITS, start.subject):
            earlier = self._requests[:] if self._second == int(start.at) else []
            self.rows[key] = (
                key,
                start.at,
                0,
                earlier,
                AMENDS * ("--amend" in start.subject.split()),
                "",
                "",
            )

    def end(self, key: int, end: ToolEnd) -> None:
        """`key` is of a call that `begin` has noted, or of one that began before this reading."""
        if end.status == "denied":
            return
        _, at, _, earlier, flags, _, _ = self.rows.get(key) or (key, 0, 0, list[int](), 0, "", "")
        made = re.findall(_MADE, end.output)
        if not made and re.search(_NONE_MADE, end.output):
            return
        branch = summary(made[-1][0]) if made and " " not in made[-1][0] else ""
        flags |= FAILED * (end.status != "done")
        self.rows[key] = (key, at, end.at, earlier, flags, " ".join(each for _, each in made), branch)
