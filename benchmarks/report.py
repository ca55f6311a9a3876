"""Prints figures as Markdown tables, and remembers which targets were missed."""

missed: list[str] = []


def row(name: str, *cells: str) -> None:
    print(f"| {' | '.join((name, *cells))} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def against(name: str, value: float, target: float, unit: str) -> None:
    missed.extend([name] if value > target else [])
    row(
        name,
        f"{value:.{2 * isinstance(value, float)}f}{unit}",
        f"{target:g}{unit}" + (" MISSED" if value > target else ""),
    )
