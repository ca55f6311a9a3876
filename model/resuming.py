"""The command that goes on with a session."""

import shlex

from ..config import paths


def profile_prefix(profile: str) -> str:
    """What stands before `claude` in a shell, to run it in that profile."""
    return "" if profile == paths.default_profile() else f"CLAUDE_CONFIG_DIR={shlex.quote(profile)} "


def resume_command(session_id: str, profile: str, project: str) -> str:
    return f"cd {shlex.quote(project)} && {profile_prefix(profile)}claude --resume {shlex.quote(session_id)}"
