"""How full the context is, and where it compacts.

The window that Claude Code compacts in is in no payload. It follows from the model and the settings,
and is checked against the one clue that the payload has: tokens over percent.
"""

from ..config import paths
from .client import Client
from .live import Live
from .slow import ClientSettings, Slow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Env = Callable[[str], str]  # The session's variables.

_DEFAULT_WINDOW = 400_000
_RESERVE = 33_000
_SUMMARY_ROOM = 20_000
_SAME_COMPACTION_S = 30
# These were seen to fill their whole window without compacting.
_NOT_COMPACTED = ("haiku-4-5", "sonnet-4-6[1m]")


class Context:
    tokens: float | None = None  # None between a compaction and the first word of its size.
    percent: float | None = None
    window: float | None = None
    compacts_at: float | None = None
    left: float | None = None
    added: float | None = None  # By the last turn.
    approximate: bool = False
    overfull: bool = False  # More tokens than the model is said to hold, so the window is in doubt.
    confirmed: bool = False  # The client's own percentage agrees with `window`.


def context_tone(context: Context, warn_points: float, danger_points: float) -> str:
    """By the distance to compaction. Where nothing compacts, the end of the window is what matters."""
    points = 100 - (context.percent or 0)
    if context.left is not None and context.window:
        points = context.left * 100 / context.window
    return "danger" if points <= danger_points else "warning" if points <= warn_points else "calm"


def token_count(text: str) -> float | None:
    """`300000`, `300k` or `1M`, as the client takes them."""
    text = text.strip().lower()
    digits = text.rstrip("km")
    if not (len(digits) < 12 and digits.replace(".", "", 1).isdecimal()):
        return None
    return float(digits) * {"k": 1e3, "m": 1e6}.get(text[-1], 1) or None


def is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on")


def _chosen_window(client: Client, settings: ClientSettings, env: "Env") -> float | None:
    by_model = settings.model_windows or {}
    return (
        token_count(env("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
        or settings.window_flag
        or by_model.get(client.model_id)
        or by_model.get(client.model_id.removesuffix("[1m]"))
        or settings.window
    )


def _window(size: float, expected: float, chosen: bool, tokens: float, percent: float) -> float:
    """The window that the client's percentage is of, preferring the expected one where rounding allows."""

    def fits(window: float) -> bool:
        return abs(min(100, tokens * 100 / window) - min(100, percent)) <= 0.51

    # Some clients measure against the model's whole window, whatever the user has chosen.
    if fits(expected) or (chosen and fits(size) and tokens < expected):
        return expected
    implied = tokens * 100 / max(percent, 0.5)
    guesses = (size, _DEFAULT_WINDOW, max(1e5, round(implied, -5)), max(1e4, round(implied, -4)), implied)
    return next((guess for guess in guesses if guess <= size and fits(guess)), size)


def _compaction_point(window: float, share: float | None) -> float:
    point = window - _RESERVE
    return min(point, (window - _SUMMARY_ROOM) * share / 100) if share and share <= 100 else point


def context_of(client: Client, live: Live, slow: Slow, env: "Env" = paths.env) -> Context | None:
    """None until something has been measured."""
    context = Context()
    tokens, percent = client.context_tokens, client.context_percent
    if not tokens and live.tokens:  # An error's reply has no usage, and empties the client's figures.
        tokens, percent = live.tokens, live.percent
    sized = slow.compacted_at > live.compacted_at - _SAME_COMPACTION_S
    compacted_at = slow.compacted_at if sized else live.compacted_at
    if compacted_at and (compacted_at > live.tokens_at or not tokens):
        tokens, percent, context.approximate = slow.compacted_to_tokens if sized else None, None, True
        if not tokens:
            return context
    elif (
        live.started_by in ("resume", "fork")
        and not client.cache_known
        and live.tokens_at < live.started_at + 5
    ):
        percent = None  # Until the next reply it is a share of the model's window, not of this one.
    context.tokens, context.percent = tokens or None, percent
    if not tokens:
        return context if percent else None

    turn = live.last_turn()
    if turn and turn.tokens is not None and compacted_at <= turn.tokens_at:
        context.added = tokens - turn.tokens
    if client.context_size:
        _place_in_window(context, tokens, client.context_size, client, slow.settings, env)
    return context


def _place_in_window(
    context: Context, tokens: float, size: float, client: Client, settings: ClientSettings, env: "Env"
) -> None:
    if tokens > size:
        context.window, context.percent, context.overfull = size, None, True
        return
    chosen, share = _chosen_window(client, settings, env), token_count(env("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
    compacts = settings.auto_compact and not is_on(env("DISABLE_AUTO_COMPACT"))
    if not chosen and any(model in client.model_id for model in _NOT_COMPACTED):
        compacts = False
    window = min(size, chosen or (size if share else _DEFAULT_WINDOW)) if compacts else size
    if context.percent is not None:
        window, context.confirmed = _window(size, window, bool(chosen), tokens, context.percent), True
    elif not chosen:
        window = min(size, client.compaction_window or window)
    context.window, context.percent = window, min(100, tokens * 100 / window)
    if compacts and window > _RESERVE:
        context.compacts_at = _compaction_point(window, share)
        # The last reply's output is part of the next request.
        output = 0 if context.approximate else client.output_tokens or 0
        context.left = max(0, context.compacts_at - tokens - output)
