"""The real Codex in tmux: its statuses, its panes and its tabs, with our hooks and without."""

import json
import os
import time

import pytest
from playwright.sync_api import expect

from agent_cockpit.state import fold
from agent_cockpit.text.ids import short_id
from support.browser import chromium, press
from support.city import City
from support.desk import Viewer, data
from support.other_clients import asks_to_run, patches, runs, says
from support.scripted_api import tool
from support.waiting import until

ONE_REPLY_USD = (10 * 8 + 100 * 40 + 20_000 * 0.4 + 1000 * 10) / 1e6
CART = (
    "*** Update File: cart.py",
    "@@",
    " def total(items):",
    "-    return sum(items)",
    "+    return sum(items) + 1",
)


@pytest.fixture
def listed(told):
    """Waits until a session has these fields, and returns all of its own."""

    def find(**wanted):
        seen = []

        def found():
            seen[:] = told("sessions")["sessions"]
            return next((each for each in seen if each | wanted == each), None)

        return until(found, lambda: f"{wanted} is not in {json.dumps(seen, indent=1)}", 60)

    return find


@pytest.fixture(params=["hooks", "no hooks"])
def has_hooks(request, codex, cockpit):
    if request.param == "hooks":
        assert "until you trust it" in " ".join(cockpit("install", "--yes").split())
    return request.param == "hooks"


def gate(home, name):
    """A command that runs until the test lets it end."""
    return f"until [ -e {home / name} ]; do sleep 0.1; done", (home / name).touch


@pytest.mark.parametrize("options", [(), ("--no-daemon",)])
def test_a_session_works_waits_finishes_and_ends(codex, has_hooks, options, listed, told, home):
    command, let_go = gate(home, "go")
    codex.script(go=[says(asks_to_run(command)), says("It is mended. Shall I ship it?")])
    pane = codex.start("-s", "workspace-write", *options, trusts=has_hooks)
    name = listed(client="codex", status="idle", pane=pane)["id"]
    codex.say("[[go]] Mend the cart")
    waiting = listed(id=name, status="waiting")
    assert waiting["waiting_for"] == (f"wants to run Bash: {command}" if has_hooks else "wants a permission")
    codex.terminal.wait_for("Yes, proceed")
    codex.terminal.keys("y")
    listed(id=name, status="working")
    let_go()
    done = listed(id=name, status="idle", flags=["asks"], said="It is mended. Shall I ship it?")
    assert (done["context_tokens"], done["cwd"], done["branch"]) == (21_010, str(codex.project), "main")
    listed(id=name, cost_usd=pytest.approx(2 * ONE_REPLY_USD))
    codex.say("/quit")
    until(lambda: not told("sessions")["sessions"])
    assert [each["status"] for each in told("ls")["sessions"]] == ["ended"]


def test_each_session_is_found_in_its_own_pane(codex, has_hooks, listed, cockpit, terminal):
    """The server runs every hook with the variables of the first pane."""
    panes = [codex.start(trusts=has_hooks), codex.start()]
    for pane, words in zip(panes[::-1], ("Second task", "First task"), strict=True):
        codex.say(words, pane)
    first, second = (listed(name=words, said="Done.") for words in ("First task", "Second task"))
    assert [first["pane"], second["pane"]] == panes
    codex.say("/new", panes[0])
    terminal.wait_for("Where should the new conversation run?")
    terminal.keys("Enter")
    terminal.wait_for("First task", present=False)
    codex.say("Third task", panes[0])
    listed(name="Third task", pane=panes[0])
    listed(name="Second task", pane=panes[1])
    cockpit("jump", "--session", short_id(second["id"]), **terminal.env())
    assert terminal.format("#{window_active}", panes[1]) == "1"


def test_the_lists_name_the_client_only_where_there_are_several(codex, listed, cockpit, asker, outer_env):
    codex.start()
    codex.say("First task")
    listed(client="codex", said="Done.")
    assert "CLIENT" not in cockpit("ls")
    assert "Client" not in Viewer("sessions", width=120).text
    asker("s1").work()
    listed(client="claude", status="working")
    assert [line.split()[1] for line in cockpit("ls").splitlines()[:3]] == ["CLIENT", "claude", "codex"]
    shown = Viewer("sessions", width=120).text
    assert all(word in shown for word in ("Client", "claude", "codex")), shown
    with City() as city, chromium({**os.environ, "PATH": outer_env["PATH"]}) as browser:
        (page := browser.new_page()).goto(city.url)
        expect(page.locator(".card .client")).to_have_text(["codex", "claude"])
        page.locator(".card").first.click()
        expect(page.locator("blockquote")).to_have_text("First task")


def test_the_city_finds_the_failures_that_its_hooks_do_not_tell(codex, has_hooks, listed, outer_env):
    codex.script(
        go=[says(runs("ls nope")), says(runs("exit 3")), says(runs("echo last")), says("Both failed.")]
    )
    codex.start(trusts=has_hooks)
    codex.say("[[go]] Try")
    listed(said="Both failed.")
    with City() as city, chromium({**os.environ, "PATH": outer_env["PATH"]}) as browser:
        city.wait_for(lambda state: [each["tool"] for each in state["failures"]], ["Bash", "Bash"])
        (page := browser.new_page()).goto(city.url)
        page.locator(".card").click()
        expect(page.locator(".figures")).to_contain_text("Failures2")
        press(page, "Events")
        expect(page.locator("body")).to_contain_text("echo last")
        page.get_by_label("Kind").select_option("Failures")
        expect(page.locator(".cityEvent")).to_have_count(2)
    shown = Viewer("sessions", height=30).press("s").text
    assert "only in its own pane" in shown and "Enter sends it" not in shown, shown


def test_alerts_and_marks_tell_of_a_dialog_an_end_and_an_error(codex, cockpit, inbox, terminal):
    cockpit("install", "--yes")
    codex.script(ask=[says(asks_to_run("touch asked")), says("Touched it.")], fail=[says(status=400)])
    other = codex.start("-s", "workspace-write", trusts=True)
    pane = codex.start("-s", "workspace-write")
    codex.say("[[ask]] Touch it", pane)
    assert [each["what"] for each in inbox.wait_for(1)] == ["wants to run Bash: touch asked"]
    until(lambda: terminal.format("#{@cockpit-mark}", pane))
    assert not terminal.format("#{@cockpit-mark}", other)
    terminal.keys("y", pane=pane)
    assert inbox.wait_for(2)[1]["what"].endswith(": Touched it.")
    codex.say("[[fail]] Again", pane)
    assert inbox.wait_for(3)[2]["what"] == "stopped on an API error: Scripted failure"


def test_the_tabs_show_its_turns_changes_agents_context_and_limits(
    codex, has_hooks, listed, cockpit, terminal
):
    resets_at = int(time.time()) + 9000
    codex.api.extra_headers = {
        f"x-codex-primary-{name}": str(value)
        for name, value in (("used-percent", 12.5), ("window-minutes", 300), ("reset-at", resets_at))
    }
    helper = tool("collaboration.spawn_agent", task_name="helper", message="[[help]] Look", fork_turns="all")
    codex.script(
        work=[
            says("Looking.", runs("cat README.md")),
            says(runs("ls nothing")),
            says(patches(*CART, "*** Add File: new.txt", "+hello", "*** Delete File: old.txt")),
            says(helper),
            says(tool("collaboration.wait_agent", timeout_ms=60_000)),
            says("Mended."),
        ],
        help=[says(runs("cat cart.py")), says("Looked.")],
    )
    codex.start(trusts=has_hooks)
    codex.say("[[work]] Mend the cart")
    session = listed(said="Mended.", status="idle")
    name = session["id"]
    [turn] = data("turns", name)["turns"]
    assert (turn["prompt"], turn["status"]) == ("[[work]] Mend the cart", "done")
    assert turn["cost_usd"] == pytest.approx(8 * ONE_REPLY_USD) and codex.served()["requests"] == 8
    changed = {
        os.path.basename(each["path"]): (each["added"], each["removed"])
        for each in data("diffs", name)["files"]
    }
    assert changed == {"cart.py": (1, 1), "new.txt": (1, 0), "old.txt": (0, 1)}
    assert "README.md" in "\n".join(Viewer("tree", name).lines())
    assert [(each["description"], each["status"]) for each in data("agents", name)["agents"]] == [
        ("helper", "done")
    ]
    context = data("context", name)
    assert (context["window_tokens"], context["compacts_at_tokens"]) == (258_400, 244_800)
    assert context["limits"]["five_hour"]["percent"] == 12.5
    assert "cannot be listed" in data("inventory", name)["error"]
    assert "only in its own pane" in " ".join(cockpit("send", name, "Go on", status=1).split())
    assert "tell the agent yourself" in " ".join(
        cockpit("undo", "--session", name, "--turn", 1, "--yes").split()
    )
    assert codex.run("git", "status", "--porcelain") == ""


def test_it_compacts_where_the_context_tab_says(codex, listed):
    codex.script(
        below=[says("Below.", cache_read=240_000, cache_write_5m=0)],
        above=[says("Above.", cache_read=245_000, cache_write_5m=0)],
    )
    codex.start("--no-daemon")
    for words, said in (("[[below]] One", "Below."), ("[[above]] Two", "Above.")):
        codex.say(words)
        name = listed(said=said, status="idle")["id"]
    context = data("context", name)
    assert not context["compactions"] and 240_110 < context["compacts_at_tokens"] < 245_110
    codex.say("Three")
    until(lambda: data("context", name)["compactions"])


def test_a_turn_that_goes_on_without_its_screen_is_in_the_background(codex, listed, cockpit, terminal, home):
    command, let_go = gate(home, "go")
    codex.script(go=[says(runs(command, yield_time_ms=25_000)), says("Done at last.")])
    cockpit("install", "--yes")
    codex.shell()
    pane = codex.start(trusts=True)
    codex.say("[[go]] Wait", pane)
    name = listed(status="working", pane=pane)["id"]
    until(lambda: fold.current(name).pid)
    terminal.tmux("kill-pane", "-t", pane)
    listed(id=name, flags=["background"], pane=None)
    # A turn that is over before the keeper has missed its screen counts as one that the user has left.
    until(lambda: not fold.current(name).pid)
    let_go()
    listed(id=name, said="Done at last.")
    cockpit("jump", "--session", name, **terminal.env())
    assert listed(id=name, flags=[])["pane"] == terminal.panes()[-1]


def test_a_session_is_reopened_after_tmux_has_died(codex, listed, cockpit, terminal):
    cockpit("install", "--yes")
    codex.start(trusts=True)
    codex.say("Remember the walrus")
    name = listed(said="Done.", pane="%0")["id"]
    until(lambda: "Placed" in next(codex.home.rglob(f"journals/{name}.jsonl")).read_text())
    terminal.tmux("kill-server")
    assert listed(id=name, status="ended")["command"] == f"cd {codex.project} && codex resume {name}"
    terminal.open(160, 40, codex.project, os.environ | codex.env)
    cockpit("reopen", "--all", **terminal.env())
    terminal.wait_for("Remember the walrus", pane=listed(id=name, status="idle")["pane"])


def test_new_starts_one_and_done_finishes_it(codex, listed, cockpit, terminal, monkeypatch):
    cockpit("install", "--yes")
    codex.script(
        go=[
            says(runs("git -c user.name=A -c user.email=a@example.com commit --allow-empty -m Coupons")),
            says("Added."),
        ]
    )
    codex.shell()
    monkeypatch.chdir(codex.project)
    assert "may have a question" in cockpit(
        "new", "coupons", "[[go]] Add coupons", "--client", "codex", **terminal.env(), **codex.env
    )
    pane = terminal.panes()[1]
    codex.trust(pane)
    session = listed(name="coupons", branch="coupons", said="Added.", pane=pane)
    assert "jump --session second" in cockpit(
        "new", "second", "--client", "codex", **terminal.env(), **codex.env
    )
    listed(name="second", branch="second")
    cockpit("done", "coupons", "--merge", "--yes", **terminal.env())
    assert not os.path.exists(session["cwd"]) and "Coupons" in codex.run("git", "log", "-1")


def test_its_agent_cannot_answer_for_the_user(codex, listed):
    codex.script(go=[says(runs("cockpit answer anyone yes > said.txt 2>&1")), says("Tried.")])
    codex.start("-c", "allow_login_shell=false")
    codex.say("[[go]] Approve it")
    listed(said="Tried.")
    assert "agent" in (codex.project / "said.txt").read_text()
