"""What a shell command does to a streak of failures, judged by its text: it reads, edits or waits."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from ...system.command_files import is_file_tool, named_files, program_of
from ...text.shell import Command, Word, commands

READS, MAY_WRITE, WRITES = range(3)

_WAITS = re.compile(r"sleep|wait|wait-on|wait-port|wait-for(-it)?(\.sh)?|pg_isready|--wait|--watch|--retry")
_FETCHERS = {"curl", "wget", "http"}
_PROBES = {"nc", "ncat", "ping", "lsof", "pgrep", "ss", "netstat", "dig", "nslookup"}
# program: the words that make it ask whether something is up or done
_ASKING = {
    **dict.fromkeys(["redis-cli", "mysqladmin"], ("ping",)),
    **dict.fromkeys(["docker", "podman", "docker-compose"], ("ps", "inspect", "info", "logs")),
    "kubectl": ("get", "status", "logs"),
    "systemctl": ("is-active", "status"),
    "gh": ("checks", "watch", "view"),
}
_LOOKERS = {
    *("ls", "pwd", "cd", "pushd", "popd", "echo", "printf", "which", "type", "tree", "du", "df", "date"),
    *("ps", "id", "whoami", "uname", "printenv", "test", "[", "[[", "true", "false", "exit", "tr", "seq"),
    *("basename", "dirname", "realpath", "readlink", "sleep", "wait", "pg_isready", "set", "export"),
    *("", "for", "done", "fi", "}", *_PROBES, *_FETCHERS),
}
_GIT_READS = {"status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse", "branch", "remote"}
_GIT_WRITES = {
    *("checkout", "switch", "restore", "reset", "revert", "apply", "am", "stash", "merge", "rebase"),
    *("pull", "cherry-pick", "clean", "clone", "submodule"),
}
_CHANGERS = {"patch", "mkdir", "rmdir", "chmod", "chown", "rsync", "unzip", "black"}
_INSTALLERS = re.compile(
    r"npm|pnpm|yarn|bun|pip[\d.x]*|python[\d.]*|uv|poetry|conda|cargo|go|gem|bundle|composer|apt(-get)?|brew|dnf"
)
_INSTALLS = {"install", "i", "ci", "add", "remove", "uninstall", "update", "upgrade", "sync", "get", "tidy"}
_CAN_WRITE = {"awk", "uniq", "xxd", *_FETCHERS}  # By a script or an operand that we do not read.
_FIXES = {"--fix", "--write", "--in-place", "-delete"}


def _parts(script: str) -> Iterator[tuple[Command, str, list[str]]]:
    for command in commands(script):
        program, arguments = program_of(command)
        if program in ("timeout", "xargs"):
            # `timeout` takes its seconds first, and `xargs` adds the names of files.
            words = arguments[1:] if program == "timeout" else [*arguments, Word("file", False)]
            command = Command(words, command.redirects)
            program, arguments = program_of(command)
        yield command, program, [word.text for word in arguments]


def _asks(program: str, words: list[str]) -> bool:
    return any(word in _ASKING.get(program, ()) for word in words[:4])


def _effect(command: Command, program: str, words: list[str]) -> int:
    written = (word.text for word, is_written in named_files(command, "") if is_written)
    if any(not path.startswith("/dev/") and not path.endswith((".log", ".out")) for path in written):
        return WRITES
    if program == "git":
        verb = next((word for word in words if word in _GIT_READS or word in _GIT_WRITES), "")
        only_lists = ("stash", "list") in pairwise(words) if verb else "list" in words
        return READS if verb in _GIT_READS or only_lists else WRITES if verb else MAY_WRITE
    if is_file_tool(program):
        return MAY_WRITE if program in ("source", ".", "perl") else READS
    installs = _INSTALLERS.fullmatch(program) and not _INSTALLS.isdisjoint(words[:4])
    if installs or program in _CHANGERS or not _FIXES.isdisjoint(words):
        return WRITES
    only_tells = words[-1:] in (["--version"], ["--help"]) or _asks(program, words)
    only_finds = program == "find" and not any(word.startswith(("-exec", "-ok")) for word in words)
    return READS if program in _LOOKERS or only_tells or only_finds else MAY_WRITE


@lru_cache(512)
def effect_of(script: str) -> int:
    """READS, WRITES, or MAY_WRITE for a program that we do not know. Writing a log is no edit."""
    return max(_effect(*part) for part in _parts(script))


@lru_cache(512)
def waits(script: str) -> bool:
    """Whether the command sleeps, or waits for something."""
    parts = ([program, *words] for _, program, words in _parts(script) if not is_file_tool(program))
    return any(_WAITS.fullmatch(word) or "sleep(" in word for words in parts for word in words)


@lru_cache(512)
def polls(script: str, error: str) -> bool:
    """Whether a command that failed with this error was asking if something is up yet."""
    was_answered = re.search(r"(?i)(error|status|http\S*):? 4\d\d\b", error)
    return waits(script) or any(
        program in _PROBES or _asks(program, words) or (program in _FETCHERS and not was_answered)
        for _, program, words in _parts(script)
    )


@lru_cache(512)
def only_reads(script: str) -> bool:
    """Stricter than READS: surely no file is written, not even a log."""

    def may_write(command: Command, program: str, words: list[str]) -> bool:
        is_script = any(word.text.endswith(f"/{program}") for word in command.words[:3])
        written = (word.text for word, is_written in named_files(command, "") if is_written)
        runs_more = any("$(" in word or "`" in word for word in (each.text for each in command.words))
        is_known = (
            not (is_script or runs_more or program in _CAN_WRITE)
            and _effect(command, program, words) == READS
        )
        return not is_known or any(not path.startswith("/dev/") for path in written)

    return not any(may_write(*part) for part in _parts(script))


def runs_on(script: str) -> bool:
    """Whether it leaves something running."""
    return "&" in script and any(command.end == "&" for command in commands(script))
