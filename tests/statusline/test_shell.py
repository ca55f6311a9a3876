"""The registered command: the shell's own frame, the drawer's, and Python as the last resort."""

import json
import os
import random
import select
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.keeper.drawer import Drawer
from agent_cockpit.state import files, journal, steps
from agent_cockpit.state.keeper_state import Git, KeeperState, keeper_state_path
from agent_cockpit.state.statusline_state import untitled_mark
from agent_cockpit.statusline import frames
from agent_cockpit.statusline.render import Render
from agent_cockpit.statusline.updates import Updates
from support.files import holding
from support.payloads import five_hour, status
from support.player import configure, logged
from support.waiting import until

pytestmark = pytest.mark.slow
SHELLS = {
    "sh": ["/bin/sh"],
    "bash": [shutil.which("bash"), "--posix"],
    "busybox": [shutil.which("busybox"), "sh"],
}
NAMES = ["$(touch ran) `touch ran`", "a/b\\n %s %b * ? [a]", "ぁ日本語 é" * 9, "'\"; touch ran; \"'", "-n"]
SETTINGS = ["", "[statusline]\nstyle = 'ascii'", "[statusline]\npills = 'name duration cost pr'", "nonsense"]
SETTINGS += ["[statusline]\npills = 'name break activity cache 5h'"]


class Line:
    def __init__(self, player, shell):
        self.player, self.shell, self.duration_ms = player, shell, 995

    def payload(self, fields=None):
        fields, self.duration_ms = fields or status(), self.duration_ms + 3
        return (
            self.player.payload(fields | {"cost": fields["cost"] | {"total_duration_ms": self.duration_ms}})
            + b"\n"
        )

    def start(self, **env):
        pipe, command = subprocess.PIPE, [*self.shell, "-c", launchers.command("statusline")]
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=os.environ | self.player.env | env
        )

    def run(self, data, **env):
        out, err = (child := self.start(**env)).communicate(data, timeout=60)
        assert (child.returncode, err) == (0, b"")
        return out.decode()

    def without_python(self, data, **env):
        """Empty unless the shell had the frame, or the drawer drew it."""
        os.rename(launcher := launchers.launcher_path("statusline"), f"{launcher}.away")
        try:
            return self.run(data, **env)
        finally:
            os.rename(f"{launcher}.away", launcher)

    def alone(self, data, **env):
        """Empty unless the shell had the frame."""
        os.rename(requests := f"{frames.folder()}/requests", f"{requests}.away")
        try:
            return self.without_python(data, **env)
        finally:
            os.rename(f"{requests}.away", requests)

    def settle(self, fields=None, **env):
        """As if nothing had been written for a while."""
        for _ in range(3):
            self.run(self.payload(fields), **env)
            self.wait_for_the_drawer()
            for path in filter(os.path.exists, frames.inputs(self.player.session_id)):
                os.utime(path, (os.stat(path).st_mtime - 5,) * 2)

    def wait_for_the_drawer(self):
        """It has then done all that follows an earlier answer."""
        reply = os.open(f"{frames.folder()}/reply1", os.O_RDWR)
        Path(frames.folder(), "requests").write_text(
            frames.SEPARATOR.join(["1", "0", *frames.VARIABLES, "\n"])
        )
        until(lambda: select.select([reply], [], [], 1)[0] and os.read(reply, 1 << 16).endswith(b"1 0\n\n"))
        os.close(reply)


def drawer_pid():
    return int(until(lambda: (path := Path(frames.folder(), "drawer")).exists() and path.read_text()))


@pytest.fixture
def no_keeper(home):
    """Another process holds its lock: a render in this one would let go of it."""
    hold = "import os, sys; os.lockf(int(sys.argv[1]), os.F_LOCK, 0); print(flush=True); sys.stdin.read()"
    lock, pipe = files.open_private(paths.keeper_lock(), os.O_RDWR), subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", hold, str(lock)], stdin=pipe, stdout=pipe, pass_fds=[lock]
    ) as holder:
        os.close(lock)
        holder.stdout.readline()
        yield


@pytest.fixture(params=SHELLS)
def line(request, player, no_keeper):
    if not SHELLS[request.param][0]:
        pytest.skip(f"{request.param} is not installed")
    (drawer := Drawer()).refresh(time.time())
    drawer_pid()
    (line := Line(player, SHELLS[request.param])).run(line.payload())
    yield line
    drawer.close()
    assert not Path("ran").exists()


def change_something(chance, player, fields, env):
    kind = chance.choice(
        ["cost", "name", "limit", "event", "keeper", "width", "colour", "settings", "nothing"]
    )
    if kind == "cost":
        fields |= status(fields["cost"]["total_cost_usd"] + chance.random(), chance.randrange(390_000))
    elif kind == "name":
        fields |= {
            "session_name": chance.choice(NAMES),
            "pr": {"number": 7, "url": "https://example.com/a%20b"},
        }
    elif kind == "limit":
        fields |= five_hour(chance.randrange(100), int(time.time()) + chance.choice([2, 75, 5000]))
    elif kind == "event":
        event = chance.choice(
            ["UserPromptSubmit", "Stop", "Stop", "Interrupt", "SubagentStart", "PermissionRequest"]
        )
        journal.append(
            "s1",
            journal.Event(event=event, prompt_id="p", agent_id="a" * ("Sub" in event), agent_type="Plan"),
        )
    elif kind == "keeper":
        state = KeeperState(cwd=str(player.cwd))
        state.git = Git(root=str(player.cwd), branch=chance.choice(NAMES), changed=chance.randrange(3))
        state.save(keeper_state_path("s1"))
    elif kind == "width":
        env["COLUMNS"] = str(chance.choice([20, 40, 60, 120, 400]))
    elif kind == "colour":
        env["NO_COLOR"] = chance.choice(["", "1"])
    elif kind == "settings":
        configure(chance.choice(SETTINGS))


@pytest.mark.parametrize("seed", range(2))
def test_the_line_is_byte_for_byte_that_of_a_full_render(line, seed):
    chance, fields, env, served = random.Random(seed), status(), {}, Counter()
    for _ in range(25):
        change_something(chance, line.player, fields, env)
        for way in (line.alone, line.without_python, line.alone):
            began_at, quick = time.time(), way(data := line.payload(fields), **env)
            line.wait_for_the_drawer()
            with pytest.MonkeyPatch.context() as patch:
                for name, value in (line.player.env | env).items():
                    patch.setenv(name, value)
                moments = (began_at + (time.time() - began_at) * step / 8 for step in range(9))
                full = [Render(json.loads(data), at, {}).line + "\n" for at in moments]
            assert quick in ("", *full)
            served[way.__name__] += bool(quick)
            if way == line.without_python:
                line.settle(fields, **env)
    assert served["without_python"] >= 15, served


def test_the_shell_prints_an_unchanged_line_and_the_drawer_the_next(line):
    for cost in (2, 3):
        until(
            lambda cost=cost: (
                line.settle(status(cost)) or f"${cost}.00" in line.alone(line.payload(status(cost)))
            )
        )
        assert line.alone(line.payload(status(cost + 5))) == ""
    tries = (
        line.settle(status(n)) or line.without_python(line.payload(status(n + 0.5))) for n in range(4, 9)
    )
    assert any(".50" in each for each in tries)


@pytest.mark.parametrize("seed", range(10))
def test_a_frame_holds_for_as_long_as_is_said_and_a_warm_drawer_draws_as_a_new_one(player, no_keeper, seed):
    chance, fields, sessions, now, held = random.Random(seed), status(), {}, time.time(), 0
    for _ in range(60):
        change_something(chance, player, fields, {})
        now += chance.choice([0.3, 1, 7, 55, 300])
        fields["prompt_cache"] = {"warm": True, "expires_at": now // 400 * 400 + 300}
        (warm := Render(payload := json.loads(player.payload(fields)), now, sessions)).finish()
        holds_s = warm.holds_s()
        assert {Render(payload, now + holds_s * step / 12, {}).line for step in range(13)} == {warm.line}
        held += bool(holds_s)
    assert held


@pytest.mark.parametrize("seed", range(10))
def test_an_update_is_what_a_full_render_of_the_last_payload_gives(player, no_keeper, monkeypatch, seed):
    chance, fields, sessions, now = random.Random(seed), status(), {}, float(int(time.time()))
    monkeypatch.setenv("CLAUDE_PID", str(player.process.pid))
    if seed % 2:
        files.touch(untitled_mark("s1"))
    configure(SETTINGS[2])
    for _ in range(20):
        change_something(chance, player, fields, {})
        payload = json.loads(player.payload(fields))
        payload["cost"]["total_duration_ms"] = 59_000
        (render := Render(payload, now, sessions)).finish()
        for _ in range(3):
            change_something(chance, player, status(), {})
            now += (passed_s := chance.choice([1, 7, 55]))
            payload = payload | {"cost": dict(payload["cost"])}
            payload["cost"]["total_duration_ms"] += passed_s * 1000
            assert render.redraw(now, sessions)
            assert render.line == Render(payload, now, {}).line


@pytest.fixture
def letters(player):
    """Stands in for the client's link. Returns the pairs of a printed line and its update, so far."""
    files.make_folder(steps.links_dir())
    os.mkfifo(path := steps.link_path(player.process.pid) + steps.INBOX)
    with open(os.open(path, os.O_RDWR | os.O_NONBLOCK), "rb") as pipe:
        seen = []

        def so_far():
            seen.extend((each["after"], each["line"]) for each in map(json.loads, filter(bytes.strip, pipe)))
            return seen

        yield so_far


def name_the_branch(player):
    KeeperState(cwd=str(player.cwd), git={"branch": "walrus"}).save(keeper_state_path("s1"))


def test_the_drawer_sends_news_to_the_link_with_no_run(line, letters):
    printed = until(lambda: line.without_python(line.payload())).rstrip("\n")
    name_the_branch(line.player)
    until(lambda: any(after == printed and "walrus" in sent for after, sent in letters()), letters)
    assert logged() == ""


def test_a_run_that_prints_the_earlier_line_takes_an_update_back(player, no_keeper, letters, monkeypatch):
    def run():
        (render := Render(json.loads(player.payload(status())), time.time(), {})).finish()
        updates.note_run(player.process.pid, render, frames.own_values())
        return render.line

    updates = Updates()
    monkeypatch.setenv("CLAUDE_PID", str(player.process.pid))
    monkeypatch.setattr("posix.environ", dict(os.environb))
    printed = run()
    name_the_branch(player)
    until(lambda: updates.send_due({}) or "walrus" in letters()[-1][1])
    os.remove(keeper_state_path("s1"))
    assert run() == printed and letters()[-1] == (printed, printed)


def test_a_run_with_no_drawer_takes_back_any_update_and_sends_the_next_itself(player, no_keeper, letters):
    player.render()  # As a line of the user's would call it. It sends nothing.
    line = Line(player, SHELLS["sh"])
    printed = line.run(line.payload()).rstrip("\n")
    name_the_branch(player)
    until(lambda: letters()[1:], logged)
    assert [(after, "walrus" in sent) for after, sent in letters()] == [(printed, False), (printed, True)]


def test_no_update_is_made_of_what_another_terminal_stored(player, no_keeper, monkeypatch):
    payload = json.loads(player.payload(status()))
    monkeypatch.setenv("CLAUDE_PID", "7")
    (first := Render(payload, time.time(), {})).finish()
    monkeypatch.setenv("CLAUDE_PID", "8")
    Render(payload, time.time(), {}).finish()
    monkeypatch.setenv("CLAUDE_PID", "7")
    assert not first.redraw(time.time(), {})


def test_a_frame_ends_with_its_time(line):
    fields = status(prompt_cache={"warm": True, "expires_at": time.time() + 63.5})
    line.settle(fields)
    until(
        lambda: (
            line.settle(fields)
            or line.alone(line.payload(fields))
            or "cold in 2m" not in line.run(line.payload(fields))
        )
    )
    os.kill(pid := drawer_pid(), signal.SIGSTOP)
    until(lambda: "cold in 5" in line.run(line.payload(fields)))
    os.kill(pid, signal.SIGCONT)


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL])
def test_a_drawer_that_is_stopped_or_gone_only_makes_it_slower(line, fault):
    line.settle()
    os.kill(pid := drawer_pid(), fault)
    padding = {"unknown": "x" * 7000}  # Together, they would fill the pipe.
    with ThreadPoolExecutor(4) as pool:
        lines = pool.map(lambda _: line.run(line.payload(status(2, **padding))), range(12))
    assert all("$2.00" in each for each in lines) and "$3.00" in line.run(line.payload(status(3)))
    os.kill(pid, signal.SIGCONT)


def test_a_drawer_that_is_stopped_in_the_middle_of_an_answer_only_makes_it_slower(line):
    os.kill(pid := drawer_pid(), signal.SIGSTOP)
    held = [os.open(f"{frames.folder()}/reply{number}", os.O_RDWR) for number in range(frames.SLOTS)]
    try:
        assert "$2.00" in line.run(line.payload(status(2)))
    finally:
        os.kill(pid, signal.SIGCONT)
        for pipe in held:
            os.close(pipe)


def test_a_drawer_that_is_stuck_in_a_render_only_makes_it_slower(line, home):
    line.settle()
    os.mkfifo(stuck := home / "stuck")
    state = Path(keeper_state_path("s1"))
    state.unlink(missing_ok=True)
    state.symlink_to(stuck)
    pipe = os.open(stuck, os.O_RDWR)
    try:
        assert line.without_python(line.payload(status(2))) == ""
    finally:
        state.unlink()
        os.close(pipe)


def test_options_that_bash_inherits_do_no_harm(line):
    for _ in range(3):
        assert "$1.23" in line.run(line.payload(), SHELLOPTS="errexit:nounset:noglob:noclobber")


def test_renders_at_once_and_killed_ones_do_no_harm(line):
    def render(number):
        if number % 3:
            return f"[title{number}]" in line.run(line.payload(status(session_name=f"title{number}")))
        with line.start() as child:
            child.stdin.write(line.payload())
            child.stdin.flush()
            time.sleep(number / 40_000)
            child.kill()
        return True

    configure("[statusline]\npills = 'name'")
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(render, range(120)))
    assert all("Broken pipe" in each for each in logged().splitlines())


@pytest.mark.parametrize("shape", ["line", "lines", "large", "unended", "crlf"])
def test_any_shape_of_payload_is_drawn_while_the_pipe_stays_open(line, shape):
    data = line.payload(status(7, unknown="x" * 1_000_000 * (shape == "large")))
    data = {
        "lines": json.dumps(json.loads(data), indent=2).encode(),
        "unended": data[:-1],
        "crlf": data[:-1] + b"\r\n",
    }.get(shape, data)
    if shape == "unended":  # A client that sends so is never read by the shell.
        line.player.env["CLAUDE_PID"] = str(os.getpid())
    for _ in range(2):
        with line.start() as child:
            child.stdin.write(data)
            child.stdin.flush()
            assert "$7.00" in child.stdout.read().decode()


def test_a_secret_is_never_in_a_frame_and_a_forgotten_title_goes(line, cockpit):
    def names():
        return "".join(map(str, Path(paths.cache_dir()).rglob("*")))

    for secret in ("TOKEN=hunter2hunter2", "mysql -phunter2hunter2", 'curl -u "bob:hunter2hunter2" x'):
        line.settle(status(session_name=secret))
        assert "hunter2" not in names() and not holding("hunter2")
    until(lambda: line.settle(status(session_name="walrus")) or "walrus" in names().replace("/", ""))
    cockpit("forget", "--session", "s1", "--yes")
    line.settle(status(session_name="walrus"))
    assert "walrus" not in names()


def test_a_forgotten_title_is_not_kept_for_the_users_own_pill(player, cockpit):
    cockpit("config", "set", "command.run", "echo mine")
    player.render(status(session_name="walrus"))
    assert holding("walrus")
    cockpit("forget", "--session", "s1", "--yes")
    player.render(status(session_name="walrus"))
    assert not holding("walrus")


def test_the_drawer_comes_and_goes_with_the_keeper(player):
    line = Line(player, SHELLS["sh"])
    line.run(line.payload())
    os.kill(first := drawer_pid(), signal.SIGKILL)
    until(lambda: drawer_pid() != first)
    shutil.rmtree(paths.cache_dir(), ignore_errors=True)  # The keeper may be writing there.
    until(lambda: line.run(line.payload()) and line.without_python(line.payload()))
    drawer = psutil.Process(drawer_pid())
    os.kill(keeper_pid(), signal.SIGKILL)
    until(lambda: not drawer.is_running() or drawer.status() == psutil.STATUS_ZOMBIE)
    until(lambda: line.run(line.payload()) and keeper_pid())


def test_the_line_of_the_first_release_is_kept_working_and_doctor_offers_the_faster(cockpit, home):
    cockpit("install", "--yes")
    settings = json.loads((path := home / ".claude/settings.json").read_text())
    old = launchers.guarded(launchers.interpreter(), launchers.launcher_path("statusline"))
    path.write_text(json.dumps(settings | {"statusLine": settings["statusLine"] | {"command": old}}))
    assert (
        "there is a faster one"
        in subprocess.run(["cockpit", "doctor"], capture_output=True, text=True).stdout
    )
    cockpit("install", "--yes")
    assert json.loads(path.read_text()) == settings
