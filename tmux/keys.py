"""Our key table, behind tmux's prefix and one more key."""

import shlex
import tempfile

from ..config import paths
from ..config.settings import TABS
from .overview import OPENER
from .server import Tmux, TmuxError, as_format, quoted
from .side_panes import pane_command
from .visited import note_visit

TABLE = "cockpit"
# These hold the programs, so that their path is quoted only once.
_PANE, _COCKPIT, _AMOUNT = "@cockpit-command", "@cockpit-main", "@cockpit-amount"
_SPARE_KEYS = "AyYuUvVeEbBhHjJkKgG"  # tmux 3.8 has a use for the last two.
_LETTERS = {
    "agents": "a",
    "diffs": "d",
    "context": "c",
    "turns": "t",
    "tree": "f",
    "inventory": "i",
    "team": "e",
    "sessions": "l",
}


def _tab_keys(tab: str, number: int) -> tuple[str, ...]:
    return (_LETTERS[tab], str(number)) if tab in _LETTERS else (str(number),)


def _pane(arguments: str) -> str:
    return f"run-shell -b {quoted(f'#{{{_PANE}}} {arguments} --pane #{{pane_id}} --from-key')}"


def _cockpit(arguments: str, last: str = "") -> str:
    return f"run-shell -b {quoted(f'#{{{_COCKPIT}}} {arguments} --from-key #{{pane_id}} {last}'.strip())}"


# What is typed goes through an option, so that neither tmux nor the shell takes it for a command.
_RAISES = (
    f'set-option -g -- {_AMOUNT} "%%%"',
    _cockpit("budget raise", f'-- ""#{{q:{_AMOUNT}}}'),
    f"set-option -gu {_AMOUNT}",
)
# Groups of keys: what they are called, and what tmux does.
_GROUPS = (
    {_tab_keys(tab, number): (tab.title(), _pane(f"open {tab}")) for number, tab in enumerate(TABS, 1)},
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
        ("+",): (
            "Raise the budget",
            f"command-prompt -p 'Raise the budget by' {quoted(' ; '.join(_RAISES))}",
        ),
    },
)
ACTIONS = {keys: action for group in _GROUPS for keys, action in group.items()}
MENU_KEYS = ("m", "?")


def conf(key: str) -> str:
    cockpit = paths.module_command("cli.main")
    lines = [
        f"set-option -g {_PANE} {quoted(shlex.join(pane_command()))}",
        f"set-option -g {_COCKPIT} {quoted(shlex.join(cockpit))}",
        f"set-option -g {OPENER} {quoted(key)}",
        f"bind-key -N 'agent-cockpit' {key} switch-client -T {TABLE}",
    ]
    items: list[str] = []
    for group in _GROUPS:
        if items:
            items.append("''")
        for keys, (label, command) in group.items():
            lines += [f"bind-key -T {TABLE} {each} {command}" for each in keys]
            items.append(f"{quoted(label)} {keys[0]} {{ {as_format(command)} }}")
    menu = " \\\n  ".join(["display-menu -T ' cockpit ' -x R -y S", *items])
    return "\n".join([*lines, *(f"bind-key -T {TABLE} {quoted(each)} {menu}" for each in MENU_KEYS)]) + "\n"


def _prefix_keys(tmux: Tmux) -> dict[str, bool]:
    """Each key that is bound after the prefix, and whether it is ours."""
    keys: dict[str, bool] = {}
    for line in tmux.run(["list-keys", "-T", "prefix"]):
        words = line.split()
        if "prefix" in words[:-1]:
            key = words[words.index("prefix") + 1]
            keys[key.removeprefix("\\") or key] = line.endswith(f"switch-client -T {TABLE}")
    return keys


def free_key(tmux: Tmux, wanted: str, keep: bool = False) -> str:
    """The wanted one if that is free. With `keep`, one that is ours already stays."""
    taken = _prefix_keys(tmux)
    ours = [key for key, is_ours in taken.items() if is_ours]
    candidates = [*ours, wanted, *_SPARE_KEYS] if keep else [wanted, *ours, *_SPARE_KEYS]
    key = next((key for key in candidates if key in ours or key not in taken), None)
    if key is None:
        raise TmuxError("every key that we tried is in use; name a free one with --key")
    return key


def bind(tmux: Tmux, wanted: str, keep: bool = False) -> str:
    """Returns the key that it took."""
    key, ours = free_key(tmux, wanted, keep), [key for key, is_ours in _prefix_keys(tmux).items() if is_ours]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="surrogateescape") as file:
        file.write("".join(f"unbind-key {quoted(old)}\n" for old in ours if old != key) + conf(key))
        file.flush()
        tmux.run(["source-file", file.name])
    note_visit(tmux)
    return key


def unbind(tmux: Tmux) -> bool:
    """Returns whether anything was bound."""
    ours = [key for key, is_ours in _prefix_keys(tmux).items() if is_ours]
    if ours:
        tmux.run(
            *(["unbind-key", key] for key in ours),
            ["unbind-key", "-a", "-T", TABLE],
            *(["set-option", "-gu", name] for name in (_PANE, _COCKPIT, OPENER)),
        )
    return bool(ours)


def prefix_of(tmux: Tmux) -> str:
    return "".join(tmux.run(["show-options", "-gv", "prefix"]))
