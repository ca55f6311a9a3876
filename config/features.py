"""The names, order, titles and keys of pills and tabs, for code that must not import the drawing code."""

# name: (whether it is shown by default, its priority). The rows are in the order of the default line.
# When room runs out, the pill with the lowest priority drops out first.
PILL_TABLE = {
    "brand": (True, 10),
    "activity": (True, 180),
    "budget": (True, 170),
    "agents": (True, 140),
    "git": (True, 120),
    "context": (True, 160),
    "cost": (True, 150),
    "5h": (True, 130),
    "7d": (True, 100),
    "spend": (True, 125),
    "model": (True, 110),
    "cache": (True, 20),
    "command": (True, 90),
    "vim": (False, 80),
    "pr": (False, 70),
    "name": (False, 60),
    "profile": (False, 50),
    "lines": (False, 40),
    "duration": (False, 30),
}
# name: (title, short title, letter in tmux's key table or "", whether it is about one session).
# A tab's place here is its number key.
TAB_TABLE = {
    "agents": ("Agents", "Agents", "a", True),
    "diffs": ("Diffs", "Diffs", "d", True),
    "context": ("Context", "Ctx", "c", True),
    "turns": ("Turns", "Turns", "t", True),
    "tree": ("Tree", "Tree", "f", True),
    "inventory": ("Inventory", "Inv", "i", True),
    "team": ("Team", "Team", "e", False),
    "sessions": ("Sessions", "All", "l", False),
}

DEFAULT_PILLS = tuple([name for name, row in PILL_TABLE.items() if row[0]])
PRIORITY = tuple(sorted(PILL_TABLE, key=lambda name: -PILL_TABLE[name][1]))  # The highest first.
ROW_BREAK = "break"  # Stands among the pills, and starts a new row.
TABS = tuple(TAB_TABLE)
SESSION_TABS = tuple([name for name, row in TAB_TABLE.items() if row[3]])
