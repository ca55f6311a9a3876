"""How full the context is, and where it compacts.

The window that Claude Code compacts in is in no payload. It follows from the model and the settings,
and is checked against the one clue that the payload has: tokens over percent.
"""

from ..config import paths
from .hook_state import HookState
from .keeper_state import ClientSettings, KeeperState
from .statusline_state import StatuslineState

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
    tokens: float | None = None  # None from a compaction until the new size is known.
    percent: float | None = None
    window: float | None = None
    compacts_at: float | None = None
    left: float | None = None
    added: float | None = None  # Tokens added by the last turn.
    approximate: bool = False
    overfull: bool = False  # More tokens than the model is said to hold, so the window is in doubt.
    confirmed: bool = False  # The client's own percentage agrees with `window`.


def context_tone(context: Context, warn_points: float, danger_points: float) -> str:
    """The tone for the distance to compaction, or to the end of the window where nothing compacts."""
    points = 100 - (context.percent or 0)
    if context.left is not None and context.window:
        points = context.left * 100 / context.window
    return "danger" if points <= danger_points else "warning" if points <= warn_points else "calm"


def token_count(text: str) -> float | None:
    """Parses `300000`, `300k` or `1M`, as the client does."""
    text = text.strip().lower()
    digits = text.rstrip("km")
    if not (len(digits) < 12 and digits.replace(".", "", 1).isdecimal()):
        return None
    return float(digits) * {"k": 1e3, "m": 1e6}.get(text[-1], 1) or None


def is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on")


def _chosen_window(statusline: StatuslineState, settings: ClientSettings, env: "Env") -> float | None:
    by_model = settings.model_windows or {}
    return (
        token_count(env("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
        or settings.window_flag
        or by_model.get(statusline.model_id)
        or by_model.get(statusline.model_id.removesuffix("[1m]"))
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


def _is_just_resumed(statusline: StatuslineState, hooks: HookState) -> bool:
    """The new process can draw the line before its first hook has run."""
    if hooks.pid not in (0, statusline.pid) and statusline.pid and statusline.since > hooks.pid_at:
        return True
    return hooks.started_by in ("resume", "fork") and hooks.tokens_at < hooks.started_at + 5


def context_of(
    statusline: StatuslineState, hooks: HookState, keeper: KeeperState, env: "Env" = paths.env
) -> Context | None:
    """None until something has been measured."""
    context = Context()
    tokens, percent = statusline.context_tokens, statusline.context_percent
    if not tokens and hooks.tokens:  # An error's reply has no usage, and empties the client's figures.
        tokens, percent = hooks.tokens, hooks.percent
    sized = keeper.compacted_at > hooks.compacted_at - _SAME_COMPACTION_S
    compacted_at = keeper.compacted_at if sized else hooks.compacted_at
    if compacted_at and (compacted_at > hooks.tokens_at or not tokens):
        tokens, percent, context.approximate = keeper.compacted_to_tokens if sized else None, None, True
        if not tokens:
            return context
    elif not statusline.cache_known and _is_just_resumed(statusline, hooks):
        percent = None  # Until the next reply it is a share of the model's window, not of this one.
    context.tokens, context.percent = tokens or None, percent
    if not tokens:
        return context if percent else None

    turn = hooks.last_turn()
    if turn and turn.tokens is not None and compacted_at <= turn.tokens_at:
        context.added = tokens - turn.tokens
    if statusline.context_size:
        _place_in_window(context, tokens, statusline.context_size, statusline, keeper.settings, env)
    return context


def _place_in_window(
    context: Context,
    tokens: float,
    size: float,
    statusline: StatuslineState,
    settings: ClientSettings,
    env: "Env",
) -> None:
    if tokens > size:
        context.window, context.percent, context.overfull = size, None, True
        return
    if point := statusline.compacts_at:
        context.window, context.percent, context.compacts_at = size, tokens * 100 / size, point
        context.left, context.confirmed = max(0, point - tokens - (statusline.output_tokens or 0)), True
        return
    chosen = _chosen_window(statusline, settings, env)
    share = token_count(env("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
    compacts = settings.auto_compact and not is_on(env("DISABLE_AUTO_COMPACT"))
    if not chosen and any(model in statusline.model_id for model in _NOT_COMPACTED):
        compacts = False
    window = min(size, chosen or (size if share else _DEFAULT_WINDOW)) if compacts else size
    if context.percent is not None:
        window, context.confirmed = _window(size, window, bool(chosen), tokens, context.percent), True
    elif not chosen:
        window = min(size, statusline.compaction_window or window)
    context.window, context.percent = window, min(100, tokens * 100 / window)
    if compacts and window > _RESERVE:
        context.compacts_at = _compaction_point(window, share)
        # The last reply's output is part of the next request.
        output = 0 if context.approximate else statusline.output_tokens or 0
        context.left = max(0, context.compacts_at - tokens - output)
