import os
import time

import pytest

from support.browser import chromium, zone_where_it_is


@pytest.fixture(autouse=True)
def noon(home, monkeypatch):
    """For the server, the day is half over, whenever the tests run."""
    monkeypatch.setenv("TZ", zone_where_it_is(12, time.time()))


@pytest.fixture
def visit(home, outer_env):
    """Opens a page, in whose console no error may show."""
    errors = []
    with chromium({**os.environ, "PATH": outer_env["PATH"], "TZ": "UTC"}) as browser:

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
