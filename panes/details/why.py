"""The Context tab's page on why the session cost that much."""

from ...config.prices import Prices
from ...reports.why import NOTHING, Why, amount_of, why_of
from ..background import Outcome
from ..page_data import PageData
from ..tab import SessionPage
from ..ui.line import Span, shown, soft, wrapped
from ..ui.page import BLANK, Page, Row
from ..ui.widgets import bar, note, placeholder
from .routing import opened


def why_in(data: PageData) -> Outcome[Why]:
    """Worked out again after each request."""
    session = data.session
    signature = (
        id(session.transcripts.requests),
        len(session.transcripts.requests.by_key),
        session.cost.cost_usd,
    )
    return data.background.get("why", signature, lambda _: why_of(session, Prices(data.settings.prices)))


class WhyPage(SessionPage):
    title = "Why it cost that much"

    def stamp(self) -> object:
        return why_in(self.data).serial

    def open(self, key: str) -> Page | None:
        return opened(key, self.data)

    def rows(self, width: int) -> list[Row]:
        if not (why := (outcome := why_in(self.data)).value):
            return placeholder(shown(outcome.error) or "Adding it up…", width)
        rows = note(why.headline(), width, "bold")
        if why.cost_usd and not why.findings:
            rows += placeholder(NOTHING, width)
        size = max((len(amount_of(each)) for each in why.shown), default=0)
        for number, each in enumerate(why.shown):
            gauge = bar(each.usd / why.findings[0].usd, min(40, width - size - 6), "gold")
            own = [
                Row(
                    [
                        Span(amount_of(each).rjust(size) + " ", "bold gold"),
                        *gauge,
                        soft(f" {why.share_of(each):>4}"),
                    ]
                ),
                *note(why.sentence(each), width, ""),
                *(
                    Row([Span("  " if at else "→ ", "green"), soft(line)])
                    for at, line in enumerate(wrapped(each.advice, width - 2))
                ),
            ]
            rows += [BLANK, *(Row(row.content, f"turn:{number}:{each.turn}") for row in own)]
        return rows + (placeholder(shown(" ".join(why.remarks())), width) if why.remarks() else [])
