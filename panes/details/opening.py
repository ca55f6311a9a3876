"""What a row's key leads to, on whichever page the row stands.

A key is `KIND:SECTION:ID`: one thing can stand in several sections of a page.
"""

from ...model.calls import input_of
from ...model.prompts import full_prompt
from ...state.codec import string
from ..page import Page
from ..scene import Scene
from .agent import AgentDetail
from .call import CallDetail
from .reading import Detail
from .turn import TurnDetail, turn_of


def opened(key: str, scene: Scene) -> Page | None:
    kind, _, name = [*key.split(":", 2), "", ""][:3]
    detail: type[Detail] | None = {"agent": AgentDetail, "turn": TurnDetail, "call": CallDetail}.get(kind)
    return detail and detail(scene, name, opened, text_of)


def text_of(key: str, scene: Scene) -> str:
    """The whole command, prompt or task, for copying."""
    kind, _, name = [*key.split(":", 2), "", ""][:3]
    session = scene.session
    if kind == "call" and (call := session.call(name)):
        return string(input_of(call).get("command")) or call.subject
    if kind == "turn" and (turn := turn_of(name, scene)):
        return full_prompt(turn.first)
    if kind == "agent" and (agent := session.agents.get(name)) and agent.stretches:
        return full_prompt(agent.stretches[0])
    return ""
