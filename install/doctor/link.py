"""Says whether the link is in place, and which running sessions have it."""

from collections.abc import Iterator

from ...guard.enforceability import without_link
from ...guard.rules import Rules, rules_in_force
from ...sessions.ref import live_sessions
from ...state import steps
from ...text.ids import short_id
from .. import plugin
from ..client_version import Version
from .finding import Finding


def check_link(version: Version | None) -> Iterator[Finding]:
    if plugin.is_ours(folder := plugin.installed_folder()) and not plugin.is_current(folder, version):
        yield Finding("link", "warn", f"{folder} is of another version, or damaged", "Run `cockpit install`.")
    rules = rules_in_force()[0] or Rules()
    live = [ref for ref in live_sessions(rules.profiles) if "link" in ref.client.capabilities]
    if linked := [short_id(ref.id) for ref in live if steps.has_link(ref.pid)]:
        yield Finding("link", "ok", f"our plugin is loaded in {', '.join(linked)}")
    if unlinked := [ref.id for ref in live if not steps.has_link(ref.pid)]:
        text = without_link(unlinked)
        remedy = "Exit it, and run `claude --continue`." if rules.need_gate else None
        yield Finding("link", "warn" if remedy else "ok", text[0].lower() + text[1:], remedy)
