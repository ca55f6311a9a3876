"""Outside text in Markdown."""

import re


def escaped(text: str) -> str:
    """Text that forms no emphasis, link, list, cell, HTML or formula.

    A zero-width space breaks a bare link.
    """
    text = re.sub(r"([\\`*_\[\]<>|~&#$!])", r"\\\1", text)
    text = re.sub(r"^(\d+(?=[.)]( |$))|(?=[-+=]))", r"\1\\", text)
    return re.sub(r"(?i)(@(?=\w)|:(?=//)|\bwww(?=\.))", r"\1&#8203;", text)
