"""How often the client is to run the status line."""

from ..state.codec import table
from ..statusline.updates import RUNS_EVERY_S
from . import entries, plugin, records
from .client_version import Version
from .settings_file import Document, SettingsFile

_UPDATES_FROM = (2, 1, 358)  # From here on the link can draw the line: see hooks/line.ts.


def suitable_s(link_folder: str, version: Version | None) -> int:
    """Longer if a link will be written to that folder, and will keep the line fresh between its runs."""
    has_updates = version and version >= _UPDATES_FROM and link_folder and plugin.may_write(link_folder)
    return RUNS_EVERY_S if has_updates else entries.REFRESH_S


def of_our_line_s(document: Document) -> object:
    line = document.get(entries.LINE)
    return table(line).get(entries.LINE_INTERVAL) if entries.is_ours(line) else None


def users_own_s(file: SettingsFile) -> object:
    """The interval that the user has given our line in that file; None if it is still the one we chose."""
    present = of_our_line_s(file.document)
    record = records.record_of(file.path)
    return None if present == (record.interval_s if record else entries.REFRESH_S) else present
