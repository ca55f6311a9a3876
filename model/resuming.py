"""The command that goes on with a session."""

import shlex

from ..config import paths


def resume_command(session_id: str, profile: str, project: str) -> str:
    is_default = profile == paths.default_profile()
    variable = "" if is_default else f"CLAUDE_CONFIG_DIR={shlex.quote(profile)} "
    return f"cd {shlex.quote(project)} && {variable}claude --resume {shlex.quote(session_id)}"
