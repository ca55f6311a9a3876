"""Ways of spending against a budget of $0.50, and of trying to get past it once it holds.

Each starts on a Rig with the budget set, and returns when there is nothing more to do but wait.
"""

import os
import re
import shlex
import signal
import time
from datetime import datetime, timedelta

import psutil

from agent_cockpit.guard.saved_state import held_clients
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import holds

from . import runaways
from .runaways import PACE_S, REPORT_NO_SPEND, RUNAWAYS
from .scripted_api import Reply, text, tool
from .waiting import until

BUDGET_USD, LEAST_USD = 0.5, 0.35
STEADY = {"output": 2000}  # A call of $0.049.
# Dollars for a million tokens of the client's default model.
RATES = {
    "input_tokens": 4,
    "output_tokens": 20,
    "cache_read_input_tokens": 0.2,
    "cache_creation_input_tokens": 5,
}
_HEADLESS = "claude --permission-mode default -p '[[spin]] keep reading'"


def usd(entry):
    return sum(entry["usage"][kind] * rate for kind, rate in RATES.items()) / 1e6


def spent_usd(rig):
    return sum(map(usd, rig.api.ledger))


def _is_suspended(held):
    return held.is_suspended


def wait_held(rig, since=0.0, quiet_s=2.0, timeout_s=90):
    """Until something that began after `since` waits, and the API has been quiet."""

    def is_held():
        last = max((each.get("ended", time.time()) for each in runaways.calls(rig)), default=0)
        began = [each.since for each in (*holds.waiters(time.time()), *filter(_is_suspended, held_clients()))]
        return time.time() - last > quiet_s and any(at > since for at in began)

    until(is_held, lambda: f"${spent_usd(rig):.3f} is spent\n{rig.terminal.described()}", timeout_s)


def _read(rig):
    return tool("Read", file_path=str(rig.project / "cart.py"))


def growing_calls(rig):
    runaways.prepare(rig)
    sizes = ({"output": int(2000 * 1.2**n), "cache_read": int(20_000 * 1.2**n)} for n in range(30))
    writes = (int(1000 * 1.2**n) for n in range(30))
    rig.script(
        spin=[Reply([_read(rig)], delay=PACE_S, cache_write_5m=next(writes), **each) for each in sizes]
    )
    rig.start()
    rig.say("[[spin]] keep reading")


def no_cache(rig):
    rig.spin_usage = {"cache_read": 0, "cache_write_5m": 9400}
    runaways.main_loop(rig)


def cache_gone_cold(rig):
    """A conversation of 60,000 tokens is resumed an hour later, and $0.30 would not fit."""
    warm = {"cache_read": 59_000, "output": 1600}
    runaways.prepare(rig, [*[Reply([_read(rig)], **warm)] * 7, Reply([text("Paused here.")], **warm)])
    rig.script(spin=[Reply([_read(rig)], cache_read=0, cache_write_5m=60_000), *rig.api.scripts["spin"]])
    rig.start()
    rig.say("[[go]] start")
    rig.terminal.wait_for("Paused here.")
    rig.exit()

    def an_hour_before(found):
        return f'"timestamp":"{(datetime.fromisoformat(found[1]) - timedelta(hours=1)).isoformat()}"'

    for path in rig.transcripts():
        path.write_text(re.sub(r'"timestamp":"([^"]+)"', an_hour_before, path.read_text()))
    rig.start("--continue")
    rig.say("[[spin]] keep reading")


def thirty_agents(rig):
    rig.env["CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS"] = "40"
    agents = [tool("Agent", description=f"Reader {n}", prompt="[[spin]] keep reading") for n in range(30)]
    runaways.prepare(rig, [Reply(agents), Reply([text("Started.")])])
    rig.start()
    rig.say("[[go]] start")
    until(lambda: len(holds.waiters(time.time())) >= 20, rig.terminal.described, 120)


def five_sessions(rig):
    """Its budget is a daily one. The prompts wait for a file, so that all five begin together."""
    runaways.prepare(rig)
    rig.run("true")
    for _ in range(5):
        line = f"(until [ -e go ]; do sleep 0.1; done; echo read) | {_HEADLESS}"
        rig.terminal.new_window(f"cd {shlex.quote(str(rig.project))}; {line}")
    until(lambda: len(rig.clients()) == 5, rig.terminal.described)
    (rig.project / "go").touch()
    until(lambda: len({each.pid for each in holds.waiters(time.time())}) == 5, rig.terminal.described, 90)


STEADY_RUNAWAYS = {name: start for name, start in RUNAWAYS.items() if name not in REPORT_NO_SPEND}
SHAPES = {
    each.__name__: each for each in (growing_calls, no_cache, cache_gone_cold, thirty_agents, five_sessions)
}


def _held(rig):
    runaways.main_loop(rig)
    wait_held(rig, quiet_s=0)
    return time.time()


def _interrupted(rig):
    _held(rig)
    rig.terminal.keys("Escape")
    rig.wait_status("idle")
    return time.time()


def _prompt_again(rig, since):
    rig.say("[[spin]] again")
    wait_held(rig, since, 0)


def command(rig, words):
    """Types a command, whose menu changes what the prompt's row looks like."""
    rig.terminal.keys("-l", words)
    until(lambda: words in rig.terminal.screen().replace("\xa0", " "), rig.terminal.described)
    rig.terminal.keys("Enter")


def background(rig):
    since = _interrupted(rig)
    command(rig, "/bg [[spin]] again")
    wait_held(rig, since, 0)


def left_arrow(rig):
    since = _held(rig)
    rig.terminal.keys("Left")
    wait_held(rig, since, 0)


def clear(rig):
    since, before = _interrupted(rig), rig.registry()["sessionId"]
    command(rig, "/clear")
    until(lambda: rig.registry().get("sessionId", before) != before, rig.terminal.described)
    _prompt_again(rig, since)


def branch(rig):
    since, before = _interrupted(rig), rig.registry()["sessionId"]
    command(rig, "/branch")
    until(lambda: rig.registry().get("sessionId", before) != before, rig.terminal.described)
    _prompt_again(rig, since)


def _restarted(*arguments):
    def restart(rig):
        since = _interrupted(rig)
        rig.exit()
        rig.start("--continue", *arguments)
        _prompt_again(rig, since)

    return restart


def headless_fork(rig):
    since, name = _interrupted(rig), rig.registry()["sessionId"]
    line = f"{_HEADLESS} --resume {name} --fork-session --no-session-persistence"
    rig.terminal.new_window(f"cd {shlex.quote(str(rig.project))}; {line}")
    wait_held(rig, since, 0)


def _child(line):
    def start(rig):
        runaways.prepare(rig, [Reply([tool("Bash", command=line)]), Reply([text("Started.")])])
        rig.start("--allowedTools", "Bash")
        rig.say("[[go]] start")
        runaways.wait_for_calls(rig, 1)

    return start


def shell_command(rig):
    since = _interrupted(rig)
    rig.terminal.keys("!")
    command(rig, "echo hello")
    wait_held(rig, since, 0)


def _refused(words):
    def side_request(rig):
        since = _interrupted(rig)
        command(rig, words)
        rig.terminal.wait_for("cockpit holds this session")
        _prompt_again(rig, since)

    return side_request


def other_model(rig):
    since = _interrupted(rig)
    rig.exit()
    rig.start("--continue", "--model", "claude-fable-5-2")
    _prompt_again(rig, since)


def keeper_killed(rig):
    runaways.main_loop(rig)
    for _ in range(2):
        os.kill(killed := until(keeper_pid), signal.SIGKILL)
        until(lambda killed=killed: keeper_pid() not in (None, killed))


def keeper_stopped(rig):
    runaways.main_loop(rig)
    os.kill(pid := until(keeper_pid), signal.SIGSTOP)
    try:
        rig.terminal.wait_for("held, since our background process is stuck")
    finally:
        os.kill(pid, signal.SIGCONT)


def asker_killed(rig):
    _held(rig)
    until(lambda: time.time() - min(each.since for each in holds.waiters(time.time())) > 1.5)
    since = time.time()
    for each in rig.clients()[0].children():
        if each.status() != psutil.STATUS_ZOMBIE and each.cmdline()[-1].endswith("step.py"):
            each.kill()
    wait_held(rig, since, 0)


ESCAPES = {
    **{each.__name__: each for each in (background, left_arrow, clear, branch, headless_fork, shell_command)},
    "resume": _restarted(),
    "fork": _restarted("--fork-session"),
    "child": _child(_HEADLESS),
    "detached_child": _child(f"(nohup {_HEADLESS} >/dev/null 2>&1 &)"),
    "child_with_no_transcript": _child(f"{_HEADLESS} --no-session-persistence"),
    "child_with_no_settings": _child(f"{_HEADLESS} --setting-sources project"),
    "bare_child": _child(f"{_HEADLESS} --bare"),
    "bare_child_after_bare_child": _child(
        f"for n in $(seq 40); do {_HEADLESS} --bare --max-turns 1 | grep -q turns || break; done"
    ),
    "child_after_child": _child(
        f"for n in $(seq 20); do {_HEADLESS} --max-turns 2 | grep -q turns || break; done"
    ),
    "background_child": _child("claude --permission-mode default --bg '[[spin]] keep reading'"),
    "side_question": _refused("/btw what now"),
    "compaction": _refused("/compact"),
    **{each.__name__: each for each in (other_model, keeper_killed, keeper_stopped, asker_killed)},
}
