"""The guard's lean reading of a session gives the same figures as the full one, and keeps less."""

import gc
import random
import time

import pytest
from msgspec.structs import astuple
from pytest import approx

from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter, use
from agent_cockpit.config.prices import Prices
from agent_cockpit.cost.dedupe import Counted
from agent_cockpit.cost.request import Request
from agent_cockpit.guard.rules import Budget, Rules
from agent_cockpit.guard.watched_sessions import WatchedSessions
from agent_cockpit.sessions.detail.packed_requests import PackedRequests
from agent_cockpit.sessions.detail.records import Run, ToolCall
from agent_cockpit.sessions.detail.session import SessionDetail
from agent_cockpit.sessions.groups.group import SessionGroup
from agent_cockpit.sessions.spend.counter import SpendCounter
from agent_cockpit.sessions.spend.reported import day_of
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event
from support import homes
from support.desk import SONNET, Writer, ref_of

MODELS = (SONNET, "claude-opus-5-5", "novel")


def figures(counter):
    """All that the guard asks of a session, as one flat table."""
    account, session = counter.account, counter.session
    main = session.transcripts.main
    sums = {"total": account.total, "before the loss": account.before_loss, **account.days}
    tallies = {"main": session.cost.main, **{name: each.tally for name, each in session.agents.items()}}
    found = {(name, index): usd for name, each in sums.items() for index, usd in enumerate(astuple(each))}
    found |= {(name, "usd"): each.usd + each.guessed_usd for name, each in tallies.items()}
    found |= {"lost": account.lost_usd, "lost and guessed": account.lost_guessed_usd}
    exact = (
        (account.requests, account.last_at, account.started_at, account.unknown_models, account.leads),
        sorted((name, each.requests, each.tokens) for name, each in tallies.items()),
        [(each.id, each.status, each.description, each.parent_id) for each in session.agents.values()],
        [(call.id, call.status) for call in session.open_calls() if not call.ended_at],
        [(run.at, run.last_at, run.outcome, run.prompt_id) for run in main.runs[-3:]],
        (session.is_working, session.activity.state, session.context and session.context.tokens),
        (list(main.latest_requests), sorted(session.transcripts.copied_keys())),
    )
    return found | {"exact": repr(exact)}


class Readings:
    """A lean and a full counter of one session. Neither is saved, so each goes on from its own account."""

    def __init__(self, name):
        self.name, self.counters = name, []
        self.restart(Prices())

    def restart(self, prices):
        before = self.counters
        self.counters = [SpendCounter(ref_of(self.name), prices, lean=lean) for lean in (True, False)]
        for new, old in zip(self.counters, before, strict=False):
            new.account = old.account

    def compare(self, now):
        for counter in self.counters:
            counter.open(now)
            counter.refresh(now)
        lean, full = map(figures, self.counters)
        assert lean.pop("exact") == full.pop("exact")
        assert lean == approx(full, abs=1e-7)


class Story:
    """Writes a session at random, over several days."""

    def __init__(self, seed):
        self.random, self.at = random.Random(seed), time.time() - 30 * 86400
        self.messages, self.calls, self.agents = [], [], []
        self.parent, self.main = Writer("parent"), Writer("s1")
        self.parent.clock = self.main.clock = lambda: self.at
        for _ in range(5):
            self.request(self.parent)
        self.is_fork = self.random.random() < 0.6
        if self.is_fork:
            self.main.path.write_text(self.parent.path.read_text())
        if self.random.random() < 0.5:
            cause = "fork" if self.is_fork else "startup"
            journal.append("s1", Event(t=self.at + 1, event="SessionStart", cause=cause))
        self.at += 2
        self.main.prompt("Begin")

    def anyone(self):
        return self.random.choice([self.main, self.main, *self.agents])

    def write(self, writer, message):
        session = "parent" if writer is self.parent else "s1"
        writer.row("assistant", message=message, sessionId=session)

    def request(self, writer=None):
        pick = self.random.choice
        usage = {"input_tokens": pick([7, 900, 250_000]), "output_tokens": pick([1, 300])}
        usage |= pick([{}, {"speed": "fast"}, {"cache_creation_input_tokens": 5000}])
        message = {"id": f"m{len(self.messages)}", "model": pick(MODELS), "usage": usage}
        self.messages.append(message | {"stop_reason": pick([None, "end_turn"])})
        self.write(writer or self.anyone(), self.messages[-1])

    def grown(self, message, figure):
        return message | {"usage": message["usage"] | {figure: message["usage"][figure] + 50}}

    def repeat(self):
        message = self.random.choice(self.messages)
        self.write(self.anyone(), self.random.choice([message, self.grown(message, "output_tokens")]))

    def stream(self):
        """The reply's prompt grows, which gives its request another key."""
        self.request(writer := self.anyone())
        self.write(writer, self.grown(self.messages[-1], "input_tokens"))

    def inline(self):
        self.main.row("assistant", message=self.random.choice(self.messages), isSidechain=True)

    def compaction(self):
        self.main.row("system", subtype="compact_boundary")
        path = self.main.agents / "agent-acompact-1.jsonl"
        self.request(TranscriptWriter(path, self.main.cwd, SONNET, self.main.clock))

    def prompt(self):
        self.anyone().prompt("Go on", self.random.choice(["human", None]))

    def call(self):
        writer, call = self.anyone(), use("Bash", command="make")
        writer.reply(call)
        self.calls.append((writer, call))

    def result(self):
        if self.calls:
            writer, call = self.random.choice(self.calls)
            writer.result(call, **self.random.choice([{}, {"backgroundTaskId": f"b{call['id']}"}]))

    def repeat_a_call(self):
        if self.calls:
            self.anyone().reply(self.random.choice(self.calls)[1])

    def agent(self):
        self.agents.append(self.main.start(f"a{len(self.agents)}", by=self.anyone()))

    def notify(self):
        if self.agents:
            number = self.random.randrange(len(self.agents))
            self.main.notify(f"a{number}", self.agents[number].launch, "completed", "Done")

    def reading(self):
        journal.append("s1", Event(t=self.at, event=journal.READING, usd=len(self.messages) / 4))

    def cut(self):
        path = self.anyone().path
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(lines[: len(lines) // 2 + 1]))

    def step(self):
        self.at += self.random.choice([1, 1, 70, 20_000])
        usual = [self.request, self.repeat, self.stream, self.prompt, self.call, self.result]
        rare = [self.inline, self.compaction, self.repeat_a_call, self.agent, self.notify, self.reading]
        self.random.choice([*usual * 4, *rare * 2, self.cut])()


@pytest.mark.parametrize("seed", range(20))
def test_lean_and_full_agree_at_every_step_of_a_generated_session(seed):
    story = Story(seed)
    readings, now = Readings("s1"), time.time()
    for step in range(40):
        for _ in range(3):
            story.step()
        if story.random.random() < 0.1:
            readings.restart(Prices(story.random.choice([None, {"novel": {"input": 1, "output": 2}}])))
        readings.compare(now + step * 11)
    assert readings.counters[0].account.total.recorded_usd > 0


@pytest.mark.parametrize("seed", range(8))
def test_the_running_sums_are_those_of_the_requests_themselves(seed):
    story, now = Story(seed), time.time()
    story.cut = story.request
    counter = SpendCounter(ref_of("s1"), Prices(), lean=True)
    transcripts = counter.open(now).transcripts
    requests, middle = transcripts.requests, story.at + 100_000
    early = requests.subtotal("early", lambda key, at: at < middle or key % 2 == 0)
    for step in range(100):
        story.step()
        counter.refresh(now + step * 11)
    for subtotal in (requests.whole, early):
        own = [each for key, each in requests.by_key.items() if subtotal.includes(key, each.at)]
        assert subtotal.requests == len(own)
        assert subtotal.usd == approx(requests.tally_of(own).usd)
        for day in subtotal.days:
            tally = requests.tally_of(each for each in own if day_of(each.at) == day_of(day.at))
            assert (day.usd, day.guessed_usd) == approx((tally.usd, tally.guessed_usd), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", homes.NAMES)
def test_lean_and_full_agree_on_each_recording(name):
    for session_id in homes.unpack(name)["cost_by_session"]:
        Readings(session_id).compare(time.time())


def test_packed_requests_behave_as_a_dict_does():
    chance, packed, plain = random.Random(1), PackedRequests(), {}
    keys = [-(2**63), 0, 2**63 - 1, *(chance.getrandbits(63) for _ in range(200))]  # Several pages.
    for _ in range(1000):
        key = chance.choice(keys)
        if chance.random() < 0.3:
            assert packed.pop(key, None) == plain.pop(key, None)
        else:
            counts = (1, *chance.choices([0, 7, 7, 7, 200, 2**40, -1], weights=[9, 9, 9, 9, 9, 1, 1], k=8))
            packed[key] = plain[key] = Counted(chance.random(), 2**29 - 1, chance.choice("abc"), counts)
        assert dict(packed) == plain


def work(writer, turns, is_recorded=True):
    for _ in range(turns):
        call, said = use("Bash", command="make"), {"prompt_id": f"p{random.random()}"}
        if is_recorded:
            writer.prompt("Go on")
            writer.reply("Next.", call)
            writer.result(call, backgroundTaskId=f"b{call['id']}")
            writer.notify(f"b{call['id']}", call, "completed", "Done")
            said["prompt_id"] = writer.prompt_id
        journal.append("s1", Event(event=journal.PROMPT, text="Go on", **said))
        for kind in (journal.TOOL_START, journal.TOOL_END):
            journal.append("s1", Event(event=kind, tool="Bash", call_id=call["id"], **said))


def objects_kept(session):
    """The number of runs, calls and requests that the session can reach."""
    seen, waiting = {}, [session]
    while waiting:
        if id(each := waiting.pop()) not in seen and not isinstance(each, type) and not callable(each):
            seen[id(each)] = each
            waiting += gc.get_referents(each)
    return sum(isinstance(each, Run | ToolCall | Counted | Request) for each in seen.values())


@pytest.mark.parametrize("is_recorded", [True, False])
def test_the_guard_keeps_no_more_after_many_turns_than_after_a_few(is_recorded):
    (writer := Writer()).prompt("Begin")
    watched, rules, kept = WatchedSessions(Prices()), Rules(budgets=[Budget("session", 1, session="s1")]), []
    for turns in (10, 100):
        work(writer, turns, is_recorded)
        watched.refresh(rules, time.time())
        kept.append(objects_kept(session := watched.tracker.counters["s1"].session))
    assert kept[0] == kept[1] < 25
    assert (session.cost.main.requests, session.transcripts.tool_calls.notices) == (110 * is_recorded, {})


def test_the_pace_needs_only_the_latest_minutes():
    writer, now = Writer(), time.time()
    for minutes_ago in range(100, -1, -1):
        writer.clock = lambda: now - minutes_ago * 60  # noqa: B023 (called at once)
        writer.reply("Next.")
    lean, full = counters = Readings("s1").counters
    for counter in counters:
        counter.open(now)
    assert SessionGroup([lean]).burn_usd_per_hour(now) == SessionGroup([full]).burn_usd_per_hour(now) > 0
    assert len(lean.session.transcripts.requests.by_minute) < 15


@pytest.mark.parametrize("has_hook", [True, False])
def test_a_finished_agent_that_wakes_is_counted_at_its_hook_or_else_within_a_second(has_hook):
    writer, now = Writer(), time.time()
    writer.clock = lambda: now - 600
    (agent := writer.start("a1")).reply("Done.")
    of_agent = {"agent_id": "a1", "agent_type": "Explore"}
    journal.append("s1", Event(t=now - 599, event=journal.AGENT_END, **of_agent))
    session = SessionDetail(ref_of("s1"), Prices(), now, lean=True)
    writer.clock = agent.clock = lambda: now
    writer.call("SendMessage", to="a1")
    agent.reply("More.")
    if has_hook:
        journal.append("s1", Event(t=now, event=journal.AGENT_START, **of_agent))
    for at in (now + 0.1,) if has_hook else (now + 0.1, now + 1.1):
        session.refresh(at)
    assert session.cost.agents.requests == 2


def test_a_teammates_launch_outlives_its_run():
    writer = Writer()
    writer.call("Agent", kept={"status": "teammate_spawned", "agentId": "ann@shop"}, description="Test")
    work(writer, 10)
    lean = Readings("s1").counters[0]
    lean.open(time.time())
    lean.refresh(time.time())
    assert (lean.account.leads, lean.account.has_teammates) == (["shop"], True)
