import pytest

from support.repos import repository

CART = "".join(f"line {number}\n" for number in range(1, 41))


@pytest.fixture
def shop(home):
    return repository(home / "shop", {"cart.txt": CART, "old.txt": "a\nb\n", ".gitignore": "build/\n"})


@pytest.fixture
def agent(worker, shop):
    """Its first turn is over, and has changed nothing."""
    return worker("s1", shop).prompt("Second")
