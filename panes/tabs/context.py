"""How much of the context is left, what fills it, and what it has all cost."""

from ...config import paths
from ...model.context import Estimate, estimate
from ...model.money import inherited_usd
from ...model.weights import Item
from ...sources.exact_count import Count, count_context
from ...state.codec import Json
from ...state.context import Context, context_tone
from ...text.numbers import clock, counted, percent, tokens
from ...text.times import iso
from ..background import Outcome
from ..calls import subject, tool_name
from ..details.opening import opened, text_of
from ..details.turn import turn_key
from ..line import Span, shown, soft, spread
from ..page import BLANK, Key, Page, Row, Tab
from ..spending_rows import limit_rows, limits_of, spending_rows
from ..widgets import TONES, axis, bars, column_step, columns, facts, heading, note


class ContextTab(Tab):
    title, color = "Context", "cyan"
    filters_itself = False
    _asked_at = 0.0

    def _count(self) -> Outcome[Count]:
        session = self.scene.session
        process, profile = session.cached.process, session.cached.known.profile

        def count(_: object) -> Count:
            return count_context(
                session.id, session.project or "/", profile, process and process.environment()
            )

        return self.scene.background.get("count", self._asked_at, count) if self._asked_at else Outcome()

    def _inherited(self) -> Outcome[float]:
        main = self.scene.session.transcripts.main
        return self.scene.background.get(
            "inherited", (id(main), bool(main.foreign)), lambda _: inherited_usd(main)
        )

    def _estimate(self) -> Estimate:
        context = self.scene.session.context
        measured = context.tokens if context and not context.approximate else None
        return estimate(self.scene.session.transcripts.main, self.scene.listings(), measured)

    def stamp(self) -> object:
        count = self._count()
        return (
            self.scene.session.version,
            count.serial,
            count.pending,
            self._inherited().serial,
            self.scene.now // 20,
        )

    def own_keys(self) -> list[Key]:
        def ask(_selected: str) -> None:
            self._asked_at = self._asked_at if self._count().pending else self.scene.now

        def forget(_selected: str) -> None:
            self._asked_at = 0.0

        return [Key("x", "exact count", ask), Key("s", "estimate", forget, bool(self._asked_at))]

    def rows(self, width: int) -> list[Row]:
        scene, context = self.scene, self.scene.session.context
        rows = (
            self._gauge(context, width)
            if context
            else [BLANK, *note("Nothing is measured before the first reply.", width)]
        )
        rows += self._growth(width)
        rows += spending_rows(scene, self._inherited().value, width) + limit_rows(scene, width)
        return rows + (self._categories(width) if context or self._asked_at else [])

    def _gauge(self, context: Context, width: int) -> list[Row]:
        settings, about = self.scene.settings, "~" * context.approximate
        if not context.tokens:
            return note(
                "Just compacted. The next reply measures the new size."
                if context.approximate
                else percent(context.percent or 0),
                width,
            )
        color, warning = TONES[
            context_tone(context, settings.context_warn_points, settings.context_danger_points)
        ]
        of_window = f" of {tokens(context.window)}{'?' * context.overfull}" if context.window else ""
        share = Span(
            about + percent(context.percent) + warning if context.percent is not None else "", f"bold {color}"
        )
        added = (
            f"{'+' if context.added > 0 else '−'}{tokens(abs(context.added))} last turn"
            if context.added
            else ""
        )
        rows = facts([share, Span(about + tokens(context.tokens) + of_window), soft(added)], width)
        if context.percent is not None and context.window:
            filled = min(width, max(1, round(context.percent * width / 100)))
            usable = max(filled, round((context.compacts_at or context.window) * width / context.window))
            rows.append(
                Row(
                    [
                        Span("█" * filled, color),
                        Span("░" * (usable - filled), "faint"),
                        Span("│".ljust(width - usable, "·")[: width - usable], "amber"),
                    ]
                )
            )
        if context.compacts_at is not None and context.left is not None:
            rows.append(
                Row(
                    spread(
                        [Span(f"{tokens(context.left)} left", color)],
                        [Span(f"compacts at {tokens(context.compacts_at)}", "amber")],
                        width,
                    )
                )
            )
        elif context.percent is not None:
            rows += note("It does not compact by itself.", width)
        if context.approximate:
            rows += note("That is the client's word after compacting. The next reply measures it all.", width)
        return rows

    def _growth(self, width: int) -> list[Row]:
        session = self.scene.session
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
        rows += [
            Row(line) for line in [*columns(values, max(sizes), 4, step), axis(turns[0].number, marks, step)]
        ]
        if compactions:
            last = compactions[-1]
            sized = (
                f"{tokens(last.tokens_before)} → {tokens(last.tokens_after)}"
                if last.tokens_before and last.tokens_after
                else ""
            )
            rows += facts(
                [
                    Span(f"▼ {counted(len(compactions), 'compaction')}", "amber"),
                    soft(f"last {clock(last.at, self.scene.now)}"),
                    soft(sized),
                ],
                width,
            )
        return rows

    def _categories(self, width: int) -> list[Row]:
        count = self._count()
        if count.value and not count.pending:
            categories, largest = count.value.categories, [Item(*each) for each in count.value.largest]
            title, about = f"Exact count at {clock(self._asked_at, self.scene.now)}", ""
        else:
            found = self._estimate()
            categories = found.categories
            largest = found.largest
            title = "Estimate"
            about = "~"
        offer = "x counts exactly" if about else ""
        rows = heading(title, width, "counting…" if count.pending else offer, "x")
        if count.error and not count.pending:
            rows += note(f"✗ No exact count: {shown(count.error)}", width, "red")
        rows += bars({name: (size, about + tokens(size)) for name, size in categories.items()}, width, "cyan")
        if largest:
            rows += heading("Largest items", width)
        for index, item in enumerate(largest):
            name = (
                subject(item.call, self.scene)
                if item.call
                else shown(paths.with_tilde(self.scene.relative(item.name)))
            )
            line = spread(
                [Span(f"{tool_name(item.kind)} ", "purple"), Span(name)],
                [soft(about + tokens(item.tokens))],
                width,
            )
            rows.append(Row(line, f"call:{index}:{item.call.id}" if item.call else ""))
        return rows

    def open(self, key: str) -> Page | None:
        return opened(key, self.scene)

    def text(self, key: str) -> str:
        return text_of(key, self.scene)

    def data(self) -> Json:
        session, context = self.scene.session, self.scene.session.context or Context()
        money = session.money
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
                for name, each in limits_of(self.scene).items()
            },
        }


def _whole(count: float | None) -> int | None:
    return None if count is None else round(count)
