"""The Context tab: how much of the window is left, what fills it, and what the session has cost."""

from ...clients.facts import ContextCount
from ...config import paths
from ...config.errors import CockpitError
from ...sessions.detail.context_estimate import Estimate, Item, Weights
from ...state.codec import Json
from ...state.context import Context
from ...text.numbers import clock, counted, percent, tokens
from ...text.times import iso
from ..background import Outcome
from ..details.routing import RoutingTab
from ..details.turn import turn_key
from ..details.why import WhyPage
from ..rows.calls import subject, tool_name
from ..rows.figures import context_style, token_change
from ..rows.spending import limit_rows, limits_of, spending_rows
from ..ui.line import Span, shown, soft, spread
from ..ui.page import Key, Row
from ..ui.widgets import axis, bars, column_step, columns, facts, heading, note, placeholder


class ContextTab(RoutingTab):
    color = "cyan"
    filters_itself = False
    _asked_at = 0.0

    @property
    def _can_count(self) -> bool:
        return "count" in self.session.watcher.ref.client.capabilities

    def _count(self) -> Outcome[ContextCount]:
        session = self.session

        def count(_: object) -> ContextCount:
            if not (found := session.setup.count_context(session.id)):
                raise CockpitError(f"{session.watcher.ref.client.title} cannot count its context")
            return found

        return self.data.background.get("count", self._asked_at, count) if self._asked_at else Outcome()

    def _inherited(self) -> Outcome[float]:
        transcripts = self.session.transcripts
        key = (id(transcripts.main), len(transcripts.main.origins))
        return self.data.background.get("inherited", key, lambda _: transcripts.inherited_usd())

    def _estimate(self) -> Estimate:
        context, transcripts = self.session.context, self.session.transcripts
        measured = context.tokens if context and not context.approximate else None
        setup = self.data.session.setup.weights(transcripts.main.setup_notes)
        return (transcripts.main.weights or Weights()).estimate(setup, measured)

    def stamp(self) -> object:
        count, inherited = self._count(), self._inherited()
        return self.session.version, count.serial, count.pending, inherited.serial, self.data.now // 20

    def own_keys(self) -> list[Key]:
        def ask(_selected: str) -> None:
            self._asked_at = self._asked_at if self._count().pending else self.data.now

        def forget(_selected: str) -> None:
            self._asked_at = 0.0

        def explain(_selected: str) -> None:
            self.opened = WhyPage(self.data)

        return [
            Key("w", "why", explain),
            Key("x", "exact count", ask, self._can_count),
            Key("s", "estimate", forget, bool(self._asked_at)),
        ]

    def rows(self, width: int) -> list[Row]:
        data, context = self.data, self.session.context
        unmeasured = placeholder("Nothing is measured before the first reply.", width)
        rows = self._gauge(context, width) if context else unmeasured
        rows += self._growth(width)
        rows += spending_rows(data, self._inherited().value, width) + limit_rows(data, width)
        return rows + (self._categories(width) if context or self._asked_at else [])

    def _gauge(self, context: Context, width: int) -> list[Row]:
        if not context.tokens:
            compacted = "Just compacted. The next reply measures the new size."
            return note(compacted if context.approximate else percent(context.percent or 0), width)
        about, (color, warning) = "~" * context.approximate, context_style(context, self.data.settings)
        of_window = f" of {tokens(context.window)}{'?' * context.overfull}" if context.window else ""
        share = "" if context.percent is None else about + percent(context.percent) + warning
        size = Span(about + tokens(context.tokens) + of_window)
        rows = facts([Span(share, f"bold {color}"), size, token_change(context.added, "last turn")], width)
        if context.percent is not None and context.window:
            filled = min(width, max(1, round(context.percent * width / 100)))
            usable = max(filled, round((context.compacts_at or context.window) * width / context.window))
            reserve = Span("│".ljust(width - usable, "·")[: width - usable], "amber")
            rows.append(Row([Span("█" * filled, color), Span("░" * (usable - filled), "faint"), reserve]))
        if context.compacts_at is not None and context.left is not None:
            limit = Span(f"compacts at {tokens(context.compacts_at)}", "amber")
            rows.append(Row(spread([Span(f"{tokens(context.left)} left", color)], [limit], width)))
        elif context.percent is not None:
            rows += note("It does not compact by itself.", width)
        if context.approximate:
            rows += note("That is the client's word after compacting. The next reply measures it all.", width)
        return rows

    def _growth(self, width: int) -> list[Row]:
        session = self.session
        turns, compactions = session.turns[-width:], session.transcripts.main.compactions
        sizes = [turn.tokens_after or 0 for turn in turns]
        if not any(sizes):
            return []
        ends = [*(turn.first.at for turn in turns[1:]), float("inf")]
        marks = [
            Span("▼", "amber") if any(turn.first.at <= each.at < end for each in compactions) else None
            for turn, end in zip(turns, ends, strict=True)
        ]
        step = column_step(len(turns), width)
        values = [(size, "cyan", f"@{turn_key(turn)}") for size, turn in zip(sizes, turns, strict=True)]
        rows = heading("Growth by turn", width, f"peak {tokens(max(sizes))}")
        rows += map(Row, [*columns(values, max(sizes), 4, step), axis(turns[0].number, marks, step)])
        if compactions:
            last = compactions[-1]
            before, after = last.tokens_before, last.tokens_after
            shrunk = soft(f"{tokens(before)} → {tokens(after)}" if before and after else "")
            count = Span(f"▼ {counted(len(compactions), 'compaction')}", "amber")
            rows += facts([count, soft(f"last {clock(last.at, self.data.now)}"), shrunk], width)
        return rows

    def _categories(self, width: int) -> list[Row]:
        count = self._count()
        if count.value and not count.pending:
            categories, largest = count.value.categories, [Item(*each) for each in count.value.largest]
            title, about = f"Exact count at {clock(self._asked_at, self.data.now)}", ""
        else:
            found = self._estimate()
            categories, largest = found.categories, found.largest
            title, about = "Estimate", "~"
        offer = "x counts exactly" if about and self._can_count else ""
        rows = heading(title, width, "counting…" if count.pending else offer, "x")
        if count.error and not count.pending:
            rows += note(f"✗ No exact count: {shown(count.error)}", width, "red")
        rows += bars({name: (size, about + tokens(size)) for name, size in categories.items()}, width, "cyan")
        if largest:
            rows += heading("Largest items", width)
        for index, item in enumerate(largest):
            if item.call:
                name, key = subject(item.call, self.data), f"call:{index}:{item.call.id}"
            else:
                name, key = shown(paths.with_tilde(self.data.relative(item.name))), ""
            left = [Span(f"{tool_name(item.kind)} ", "purple"), Span(name)]
            rows.append(Row(spread(left, [soft(about + tokens(item.tokens))], width), key))
        return rows

    def to_json(self) -> Json:
        session, context = self.session, self.session.context or Context()
        money = session.cost
        return {
            "cost_usd": money.cost_usd,
            "main_usd": money.main.cost_usd,
            "agents_usd": money.agents.cost_usd,
            "unattributed_usd": money.unattributed_usd,
            "inherited_usd": self._inherited().value,
            "last_turn_usd": session.last_turn_usd,
            "unpriced_models": list(map(shown, money.unpriced_models)),
            "main_tokens": money.main.tokens,
            "agents_tokens": money.agents.tokens,
            "context_tokens": _whole(context.tokens),
            "context_percent": context.percent,
            "window_tokens": _whole(context.window),
            "compacts_at_tokens": _whole(context.compacts_at),
            "compactions": [
                {
                    "time": iso(each.at),
                    "trigger": shown(each.trigger),
                    "before_tokens": each.tokens_before,
                    "after_tokens": each.tokens_after,
                }
                for each in session.transcripts.main.compactions
            ],
            "estimate_tokens": {name: round(size) for name, size in self._estimate().categories.items()},
            "limits": {
                name: {"percent": each.percent, "resets_at": iso(each.resets_at)}
                for name, each in limits_of(self.data).items()
            },
        }


def _whole(count: float | None) -> int | None:
    return None if count is None else round(count)
