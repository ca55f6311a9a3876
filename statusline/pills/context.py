from ...state.context import context_tone
from ...text.numbers import gauge, percent, tokens
from ..pill import MARKS, Pill, detail, extra, label, value
from ..session import Session


def context_pill(session: Session) -> Pill | None:
    """How full the context is."""
    context, settings = session.context, session.settings
    if context is None:  # Nothing is measured before the first reply.
        return None
    about = "~" if context.approximate else ""
    if context.percent is None:
        if not context.tokens:
            return Pill("calm", label("context"), value("compacted"))
        doubt = f"of {tokens(context.window)}?" if context.overfull and context.window else ""
        return Pill("plain", label("context", "ctx"), value(about + tokens(context.tokens)), value(doubt))

    tone = context_tone(context, settings.context_warn_points, settings.context_danger_points)
    bar = gauge(context.percent)
    parts = [label("context"), value(bar, tight="ctx"), value(about + percent(context.percent), 3)]
    if context.tokens:
        parts.append((detail if tone == "calm" else extra)(about + tokens(context.tokens), 4))
    if context.added:
        parts.append(extra(("+" if context.added > 0 else "−") + tokens(abs(context.added)), 5))
    if tone != "calm":
        parts.append(value(MARKS[tone]))
        if context.compacts_at is not None and context.left is not None:
            parts += [
                detail(f"compacts at {tokens(context.compacts_at)} ·"),
                value(f"{tokens(context.left)} left", 9),
            ]
    return Pill(tone, *parts)
