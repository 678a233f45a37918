"""Tells a saved page from other text."""

import re

_MARK = re.compile(r"^\[[^\[\]\n]{1,100}\]$|^={16}$|^Sent: |wrote:$", re.MULTILINE)


def is_page(text: str) -> bool:
    """Whether this is a saved mail, list thread or transcript."""
    return _MARK.search(text) is not None
