"""Our key table, behind tmux's prefix and one more key."""

import shlex
import tempfile

from ..config import paths
from ..config.features import TAB_TABLE
from .overview import OPENER
from .server import Tmux, TmuxError, as_format, quoted

TABLE = "cockpit"
# The first two options hold our commands, so that their path is quoted only once.
_PANE, _COCKPIT, _AMOUNT = "@cockpit-command", "@cockpit-main", "@cockpit-amount"
_SPARE_KEYS = "AyYuUvVeEbBhHjJkKgG"  # tmux 3.8 has a use for the last two.


def _pane(arguments: str) -> str:
    return f"run-shell -b {quoted(f'#{{{_PANE}}} {arguments} --pane #{{pane_id}} --from-key')}"


def _cockpit(arguments: str, last: str = "") -> str:
    return f"run-shell -b {quoted(f'#{{{_COCKPIT}}} {arguments} --from-key #{{pane_id}} {last}'.strip())}"


# What is typed goes through an option, so that neither tmux nor the shell takes it for a command.
_RAISE = (
    f'set-option -g -- {_AMOUNT} "%%%"',
    _cockpit("budget raise", f'-- ""#{{q:{_AMOUNT}}}'),
    f"set-option -gu {_AMOUNT}",
)
# The menu's groups. Each maps keys to their label and their tmux command.
_GROUPS = (
    {
        (*filter(None, [letter]), str(number)): (title, _pane(f"open {tab}"))
        for number, (tab, (title, _, letter, _)) in enumerate(TAB_TABLE.items(), 1)
    },
    {
        ("s",): ("Every session, in a popup", _pane("open sessions --popup")),
        ("j",): ("Jump to who needs you", _cockpit("jump --any")),
        ("Space", "o"): ("Open or close", _pane("toggle")),
        ("p",): ("Popup", _pane("open --popup")),
        ("w",): ("Window of tabs 1 to 6", _pane("toggle all")),
        ("q", "x"): ("Close", _pane("close")),
    },
    {
        ("P",): ("Pause this session", _cockpit("pause")),
        ("K",): ("Pause and interrupt it", _cockpit("pause --kill")),
        ("R",): ("Resume it", _cockpit("resume")),
        ("+",): ("Raise the budget", f"command-prompt -p 'Raise the budget by' {quoted(' ; '.join(_RAISE))}"),
    },
)
ACTIONS = {keys: action for group in _GROUPS for keys, action in group.items()}
MENU_KEYS = ("m", "?")


def conf(key: str) -> str:
    lines = [
        f"set-option -g {_PANE} {quoted(shlex.join(paths.module_command('cli.pane')))}",
        f"set-option -g {_COCKPIT} {quoted(shlex.join(paths.module_command('cli.main')))}",
        f"set-option -g {OPENER} {quoted(key)}",
        f"bind-key -N 'agent-cockpit' {key} switch-client -T {TABLE}",
    ]
    items: list[str] = []
    for group in _GROUPS:
        items.append("''")  # A line between the groups.
        for keys, (label, command) in group.items():
            lines += [f"bind-key -T {TABLE} {each} {command}" for each in keys]
            items.append(f"{quoted(label)} {keys[0]} {{ {as_format(command)} }}")
    menu = " \\\n  ".join(["display-menu -T ' cockpit ' -x R -y S", *items[1:]])
    return "\n".join([*lines, *(f"bind-key -T {TABLE} {quoted(each)} {menu}" for each in MENU_KEYS)]) + "\n"


def _prefix_keys(tmux: Tmux) -> tuple[list[str], list[str]]:
    """The keys that are bound after the prefix, and those of them that open our table."""
    keys: dict[str, bool] = {}
    for line in tmux.run(["list-keys", "-T", "prefix"]):
        words = line.split()
        if "prefix" in words[:-1]:
            key = words[words.index("prefix") + 1]
            keys[key.removeprefix("\\") or key] = line.endswith(f"switch-client -T {TABLE}")
    return list(keys), [key for key, is_ours in keys.items() if is_ours]


def free_key(tmux: Tmux, wanted: str, keep: bool = False) -> str:
    """The wanted key if it is free, or else a spare key. `keep` prefers a key that is already ours."""
    taken, ours = _prefix_keys(tmux)
    candidates = [*ours, wanted, *_SPARE_KEYS] if keep else [wanted, *ours, *_SPARE_KEYS]
    key = next((key for key in candidates if key in ours or key not in taken), None)
    if key is None:
        raise TmuxError("every key that we tried is in use; name a free one with --key")
    return key


def bind(tmux: Tmux, wanted: str, keep: bool = False) -> str:
    """Returns the key that now opens our table."""
    key, ours = free_key(tmux, wanted, keep), _prefix_keys(tmux)[1]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="surrogateescape") as file:
        file.write("".join(f"unbind-key {quoted(old)}\n" for old in ours if old != key) + conf(key))
        file.flush()
        tmux.run(["source-file", file.name])
    tmux.remember()
    return key


def unbind(tmux: Tmux) -> bool:
    """Returns whether anything was bound."""
    if ours := _prefix_keys(tmux)[1]:
        tmux.run(
            *(["unbind-key", key] for key in ours),
            ["unbind-key", "-a", "-T", TABLE],
            *(["set-option", "-gu", name] for name in (_PANE, _COCKPIT, OPENER)),
        )
    return bool(ours)


def prefix_of(tmux: Tmux) -> str:
    return "".join(tmux.run(["show-options", "-gv", "prefix"]))


def opener_of(tmux: Tmux) -> str:
    """The keys that open our table, such as `C-b a`; empty if none is bound."""
    return "".join(f"{prefix_of(tmux)} {key}" for key in _prefix_keys(tmux)[1][:1])
