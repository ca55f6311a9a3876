"""Checksums by which two failed calls can be compared, with neither their input nor their output stored."""

from ..state.codec import Json
from ..text.redact import redact

_PRIME = 15_485_863
_END_LINES, _END_CHARACTERS = 60, 16_384  # Only so much at each end of an error is looked at.
_INPUT_CHARACTERS = 32_768
_INCIDENTAL = ("description", "timeout")  # A model words these anew for the same call.
_BETWEEN_WORDS = bytes.maketrans(b",;()[]{}<>=|\"'", b" " * 14)
_SHAPES = bytes.maketrans(b"123456789", b"0" * 9)
_UNITS = {
    *("ns", "us", "µs", "ms", "s", "m", "h", "hms", "sec", "secs", "min", "mins"),
    *("milliseconds", "second", "seconds", "minutes"),
}
_LABELS = {
    *("pid", "process", "thread", "port", "seed"),
    *("time", "took", "elapsed", "duration", "duration_ms", "timestamp"),
}
_VARYING = ("0:00", "0000-00-00", "0000/00/00", "0.0.0.0", ":0000", "/tmp/", "/var/folders/")
_UNREADY = (
    *("connection refused", "econnrefused", "connection_refused", "connection reset", "econnreset"),
    *("could not connect", "couldn't connect", "can't connect", "cannot connect", "failed to connect"),
    *("unable to connect", "bad gateway", "service unavailable", "gateway time", "is starting up"),
    *("not ready", "not yet ready", "empty reply from server"),
)
_BEFORE_A_STATUS = ("error", "error:", "status", "status:", "code", "code:", "http", "http/1.1", "http/2")


def _ends(text: str) -> str:
    """The first and the last lines. They are counted, so that a longer timing moves no word out of view."""
    head = text[:_END_CHARACTERS].split("\n", _END_LINES)[:_END_LINES]
    rest = text[sum(map(len, head)) + len(head) :][-_END_CHARACTERS:]
    return "\n".join([*head, *rest.rsplit("\n", _END_LINES)[-_END_LINES:]])


def _checksum(text: str) -> int:
    """Never 0. A hook cannot afford to import a hash, and `hash` differs in each process."""
    return int.from_bytes(text.encode(errors="replace")) % _PRIME + 1


def _varies(shape: str) -> bool:
    """Whether a word, with 0 for each digit, is a timing, a timestamp, an address or a random id."""
    shape = shape.strip(".:")
    is_id = len(shape) >= 8 and not shape.strip("0abcdef-")
    is_timing = shape[:1] == "0" and shape.replace("0", "").replace(".", "") in _UNITS
    is_host = shape.count(".") == 3 and not shape.strip("0.:")
    return is_id or is_timing or is_host or shape[:2] == "0x" or any(each in shape for each in _VARYING)


def _steady_words(error: str) -> list[str]:
    """The words that would be the same if the call failed in the same way again."""
    data = error.encode(errors="replace").translate(_BETWEEN_WORDS)
    words, shapes = data.decode().split(), data.translate(_SHAPES).decode().split()
    varies = {shape: _varies(shape) for shape in set(shapes) if "0" in shape or "/" in shape}
    return [
        word
        for before, word, shape, after in zip(["", *words], words, shapes, [*words[1:], ""], strict=False)
        if shape not in varies
        or not (varies[shape] or after.rstrip(".") in _UNITS or before.rstrip(":") in _LABELS)
    ]


def fields_of(given: Json, said: str, has_secret: bool) -> Json:
    """Of a call's input and error. If its text hides a secret, so do the sums, lest they confirm a guess."""
    values = [
        f"{name} {given[name]}"[:_INPUT_CHARACTERS] for name in sorted(given) if name not in _INCIDENTAL
    ]
    call, error = "\n".join(values), _ends(said)
    if has_secret:
        call, error = redact(call), redact(error)
    error = error.lower()
    exit_code = error.partition("\n")[0] if error.startswith("exit code") else ""
    steady = " ".join(_steady_words(error))
    statuses = [each for each in (" 502", " 503", " 504") if each in steady]
    return {
        "input_sum": _checksum(call),
        "error_sum": _checksum(f"{exit_code} {steady}"),
        "unready": any(each in error for each in _UNREADY)
        or any(word + status in steady for status in statuses for word in _BEFORE_A_STATUS),
    }
