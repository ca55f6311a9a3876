import os

import pytest

from support.browser import chromium
from support.city import City
from support.player import logged


@pytest.fixture
def city(home):
    with City() as served:
        yield served
    assert logged() == ""


@pytest.fixture
def visit(home, outer_env):
    """Opens a page, in whose console no error may show."""
    errors = []
    with chromium({**os.environ, "PATH": outer_env["PATH"]}) as browser:

        def open_page(url, before="", expected=(), **options):
            def note(message):
                if message.type in ("error", "warning") and not any(
                    each in message.text for each in expected
                ):
                    errors.append(message.text)

            page = browser.new_context(**{"viewport": {"width": 1000, "height": 640}, **options}).new_page()
            page.on("console", note)
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.add_init_script(before or ";")
            page.goto(url)
            page.wait_for_selector(".place")
            return page

        yield open_page
    assert errors == []
