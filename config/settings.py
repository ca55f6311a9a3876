"""The user's settings and their defaults. `section.key` in config.toml is `section_key` here."""

from .features import DEFAULT_PILLS

ALERT_KINDS = (
    *("permission", "question", "plan", "form", "link", "input"),
    *("finished", "error", "loop", "collision", "context", "limit", "budget"),
)


class Settings:
    statusline_pills: "tuple[str, ...] | list[str]" = DEFAULT_PILLS
    statusline_priority: "tuple[str, ...] | list[str]" = ()
    statusline_max_rows: int = 2
    statusline_style: str = "filled"
    statusline_theme: str = "auto"
    context_warn_points: float = 15
    context_danger_points: float = 5
    limits_warn_percent: float = 75
    limits_danger_percent: float = 90
    currency_symbol: str = ""
    currency_rate: float = 0
    git_interval_s: float = 8
    changes_keep_mb: int = 200
    command_run: str = ""
    command_interval_s: float = 10
    command_timeout_s: float = 2
    pane_tab: str = "agents"
    pane_width: int = 0
    pane_key: str = "a"
    team_stuck_timeout_s: float = 180
    history_keep_days: int = 30
    history_billing_day: int = 1
    alerts_kinds: "tuple[str, ...] | list[str]" = ALERT_KINDS
    alerts_message: bool = True
    alerts_mark: bool = True
    alerts_bell: bool = True
    alerts_desktop: str = "auto"
    alerts_command: str = ""
    alerts_command_timeout_s: float = 10
    alerts_limit_percent: float = 90
    alerts_cache_s: float = 0
    alerts_remind_s: float = 0
    alerts_away_s: float = 30
    alerts_quiet_hours: str = ""
    city_port: int = 4777
    city_serve: bool = False
    city_editor: str = "code"
    buildings_town_hall: "tuple[str, ...] | list[str]" = ()
    buildings_library: "tuple[str, ...] | list[str]" = ()
    buildings_workshop: "tuple[str, ...] | list[str]" = ()
    buildings_laboratory: "tuple[str, ...] | list[str]" = ()
    buildings_post_office: "tuple[str, ...] | list[str]" = ()
    buildings_warehouse: "tuple[str, ...] | list[str]" = ()

    def __init__(self, chosen: "dict[str, object] | None" = None) -> None:
        self.colors: dict[str, list[str]] = {}  # tone: [text, fill], as a theme spells them
        self.prices: dict[str, str | dict[str, float]] = {}  # model: another model, or its own prices
        self.pills: dict[str, dict[str, str | float]] = {}  # The user's own, by name.
        self.problems: list[str] = []  # What was wrong in the file, and so left at its default.
        self.__dict__.update(chosen or {})

    @property
    def commands(self) -> dict[str, tuple[str, float, float]]:
        """The user's own pills that are shown: each one's command, interval and timeout."""
        shown, every = self.statusline_pills, {"command": {"run": self.command_run}, **self.pills}
        return {
            name: (
                str(own["run"]),
                float(own.get("interval_s", self.command_interval_s)),
                float(own.get("timeout_s", self.command_timeout_s)),
            )
            for name, own in every.items()
            if own["run"] and own.get("shown", True) and (name in shown or "command" in shown)
        }
