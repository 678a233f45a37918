"""Hides what a tool wrote under a person's name: stack listings, activity logs, summaries and credits."""

import re
from itertools import groupby

from ingest.text.markdown_lines import HIDDEN, MarkdownLine

# One of these is in every notice, and spares other comments the search.
MARKS = ("utm_source", "utm-source", " UTC**", "Generated ", "Created ", "Stack", "managed by")

_LINK = r"(?:\[[^\]\n]++\]\(|<a href=|https?://)"
# People write links in Markdown. A tool writes them in HTML, and tracks who follows them.
_TRACKED_LINK = re.compile(r'<a href="[^"\n]*[?&]utm[_-]source=')
_CREDIT = re.compile(
    rf"[\W_]*+(?:Generated|Created|Made|Stack created) (?:with|by|using) (?:{_LINK}[^\n]{{0,200}}+|spr [\w.-]++)"
    rf"|[\W_]*+This (?:stack|pull request|PR|comment)[\w ]{{0,30}} (?:managed|generated|created) (?:by|with) {_LINK}.*"
)
_LOG_ENTRY = re.compile(r"[-*] \*\*[A-Z][a-z]{2} \d\d?, \d\d?:\d\d ?[AP]M [A-Z]{2,5}\*\*: ")
_STACK_HEADING = re.compile(rf"[\W_]*+(?:Stack(?:ed PRs)?|Stack from {_LINK}[^\n]*)\**:\**\s*+")
_STACK_ENTRY = re.compile(r"\s*+[-*] [\W_]*?#\d++[^\w\n]*+")
_GENERATED = re.compile(
    r"<!--[^<>]{0,60}\bauto-?generated\b[^<>]{0,200}-->.*?<!--\s*+end\b[^<>]{0,200}-->"
    r"|<!-- ?(\w++_SUMMARY) ?-->.*?<!-- ?/\1 ?-->",
    re.IGNORECASE | re.DOTALL,
)
_MOST_MARKERS = 100


def without_generated(body: str) -> str:
    """The body without the regions that a tool has fenced off with HTML comments, to rewrite them later."""
    return _GENERATED.sub("", body) if 1 < body.count("<!--") < _MOST_MARKERS else body


def hide(lines: list[MarkdownLine]) -> list[MarkdownLine]:
    """The lines, with those of a notice hidden."""
    kept: list[MarkdownLine] = []
    for is_text, group in groupby(lines, lambda line: line.zone == "prose" and bool(line.text.strip())):
        paragraph = list(group)
        if is_text and _is_notice([line.text for line in paragraph]):
            kept.append(HIDDEN)
        else:
            kept += (HIDDEN if is_text and _CREDIT.fullmatch(line.text.rstrip()) else line for line in paragraph)
    return kept


def _is_notice(texts: list[str]) -> bool:
    if _STACK_HEADING.fullmatch(texts[0]) and len(texts) > 1 and all(map(_STACK_ENTRY.fullmatch, texts[1:])):
        return True
    tracked = sum(bool(_TRACKED_LINK.search(text)) for text in texts)
    return 2 * tracked >= len(texts) or all(map(_LOG_ENTRY.match, texts))
