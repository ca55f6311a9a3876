import time


def until(condition, what="", timeout_s=20):
    """Returns the condition's first true value. `what` may be a function that describes the present."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(what() if callable(what) else what or condition)
        time.sleep(0.03)
    return result
