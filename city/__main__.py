"""The city's server as the keeper starts it. The argument is the port, and the end of stdin stops it."""

import sys

from ..config.errors import CockpitError
from ..state.log import log
from .server import serve

if __name__ == "__main__":
    try:
        serve(int(sys.argv[1]), is_ready=lambda _port: None, ends_with_stdin=True)
    except Exception as error:
        log("city", str(error) if isinstance(error, CockpitError) else error)
