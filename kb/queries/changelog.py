"""What a posting says has changed since its previous version."""

import re
from collections.abc import Iterator

# "Changes in v3:", "v2 -> v3", "- V3:", "Since v2:", "Changes from RFC"; the first entry may follow on the line.
_HEADING = re.compile(
    r"[\s*#=-]*(?:(?:(?:changes?|changelog|updates?|new)\W+)?(?:(?:(?P<since>since|from|against)|in|for|of) )?)"
    r"(?:the )?(?:patch ?)?[\[(]?"
    r"(?:(?:v ?\d+|rfc) ?(?:-+>|=>|to|-|\.\.) ?v ?(?P<to>\d{1,3})|(?:rfc ?)?v ?(?P<v>\d{1,3})|rfc)"
    r"[\])]?(?: changes?)?(?: \([^()]{0,80}\))?\s*(?:[:：]\s*(?P<rest>.*))?",
    re.I,
)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+")
# A trailer, the shortlog, the diffstat.
_END = re.compile(r"[\w-]+-(?:by|commit):|\S.{0,80} \(\d+\):$|\s?\S+\s+\| +\d|-{3,}$", re.I)
_LONGEST_LINE = 300
_WRAPPED_AT = 62


def entries(text: str, version: int) -> list[str]:
    """The entries under the heading of this version, each on one line."""
    lines = iter(text.splitlines())
    for line in lines:
        heading = _HEADING.fullmatch(line[:_LONGEST_LINE].rstrip())
        if heading and _version(heading) == version:
            found = [entry for entry in _items(heading["rest"] or "", lines) if any(map(str.isalpha, entry))]
            return [entry for entry in found if not entry.startswith(("http://", "https://")) or " " in entry]
    return []


def _version(heading: re.Match[str]) -> int:
    return int(heading["to"] or 0) or int(heading["v"] or 0) + bool(heading["since"])


def _items(first: str, lines: Iterator[str]) -> Iterator[str]:
    """Bullets with their wrapped lines, up to the next heading or a paragraph that is no bullet."""
    item, after_gap = _BULLET.sub("", first, count=1) if _BULLET.match(first) else first, False
    has_bullets, width = bool(_BULLET.match(first)), len(first)
    for line in lines:
        bullet = _BULLET.match(line)
        has_bullets = has_bullets or bool(bullet)
        if not line.strip():
            after_gap = bool(item)
        elif _HEADING.fullmatch(line[:_LONGEST_LINE].rstrip()) or _END.match(line) or (after_gap and not bullet):
            break
        # With no bullets, a line starts an entry if its first word would have fitted on the line before.
        elif bullet or (not has_bullets and width + len(line.split()[0]) < _WRAPPED_AT):
            if item:
                yield item
            item, after_gap = line[bullet.end() if bullet else 0 :].strip(), False
        else:
            item = f"{item} {line.strip()}".strip()
        width = len(line)
    if item:
        yield item
