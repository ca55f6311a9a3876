"""Outside text in Markdown."""

import re


def escaped(text: str) -> str:
    """No emphasis, link, list, table cell, HTML or formula. A zero-width space parts a bare link."""
    text = re.sub(r"([\\`*_\[\]<>|~&#$!])", r"\\\1", text)
    text = re.sub(r"^(\d+(?=[.)]( |$))|(?=[-+=]))", r"\1\\", text)
    return re.sub(r"(?i)(@(?=\w)|:(?=//)|\bwww(?=\.))", r"\1&#8203;", text)
