"""The TOML that we generate: single values, and the template of config.toml."""

from typing import cast

import tomli_w

from .options import OPTIONS


def toml_of(value: object) -> str:
    """`value` on one line. Left to itself, tomli-w gives each item of a list or a table its own line."""
    if isinstance(value, list):
        return f"[{', '.join(map(toml_of, cast('list[object]', value)))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(tomli_w.dumps(cast('dict[str, object]', value)).splitlines())}}}"
    # A tab is valid as it is, but could not be told from spaces.
    return tomli_w.dumps({"v": value}).removeprefix("v = ").strip().replace("\t", "\\t")


def template() -> str:
    """A file that sets nothing, and shows every setting with its default."""
    lines = [
        "# agent-cockpit. Remove the # before a setting to change it; `cockpit preview` shows the result.",
        "# For a model's price, add [prices], as docs/settings.md shows.",
    ]
    section = ""
    for option in OPTIONS.values():
        heading, _, name = option.key.partition(".")
        if heading != section:
            lines += ["", f"[{heading}]"]
        if heading != section or heading != "colors":
            lines.append(f"# {option.meaning}.")
        lines.append(f"# {name} = {toml_of(option.default)}")
        section = heading
    return "\n".join(lines) + "\n"
