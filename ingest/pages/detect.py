"""Tells a saved page from other text, such as a README, a log or a configuration file."""

import re

from ingest.pages import layout, relayed
from ingest.pages.layout import SavedPage
from ingest.pages.threads import blocks

_SETTING = re.compile(r"\s*+(?:[\w.\"'-]++ ?=|[a-z_][\w.-]*+: \S*+$)", re.MULTILINE)
_COMMENT = re.compile(r"^[#;].*", re.MULTILINE)
_MAIL_TITLE = re.compile(r"\[[^\[\]]++\]|(?i:re|rfc):")
_LONGEST_PREAMBLE = 5


def is_page(text: str) -> bool:
    """Whether this, the start of a file, is a saved mail, list thread or transcript."""
    page = layout.read(text)
    if relayed.bare(page):
        return True
    if page.sections and len([line for line in page.preamble.split("\n") if line]) <= _LONGEST_PREAMBLE:
        return page.sections[0].is_mail or _is_conversation(page) or relayed.read(page.sections[0]) is not None
    if page.title and layout.ARCHIVE_TITLE.match(page.title) and page.preamble:
        return True
    return _is_thread(page)


def _is_conversation(page: SavedPage) -> bool:
    """An INI or TOML file has the same brackets, with settings below them."""
    texts = [_COMMENT.sub("", section.text).strip() for section in page.sections]
    settings = sum(bool(_SETTING.match(text)) for text in texts)
    # Under a title of several words, an "ACK" is conversation enough.
    fewest_words = 1 if len(texts) > 1 and " " in (page.title or "").lstrip("#; ") else 3
    prose = sum(len(text.split()) >= fewest_words and not _SETTING.match(text) for text in texts)
    return prose > settings and (page.title is not None or len(texts) > 1)


def _is_thread(page: SavedPage) -> bool:
    if "From" not in page.preamble and "\n>" not in page.preamble:
        return False
    found = blocks.read(page.preamble.split("\n"))
    hints = sum(block.kind == "footer" or bool(block.head and block.head.day) for block in found)
    titled = bool(_MAIL_TITLE.match(page.title or ""))
    return any(block.head for block in found) and hints + titled >= 2
