"""Answers as short plain text, which costs an assistant less to read than JSON."""

from collections.abc import Iterable

from kb.render.text import REMARK, clip, safe

LONGEST = 12_000


def bounded(lines: Iterable[str], notices: Iterable[str] = ()) -> str:
    """As many whole lines as fit in an answer, and then all the notices."""
    notes = [clip(notice, REMARK) for notice in notices]
    kept: list[str] = []
    room = LONGEST - sum(map(len, notes)) - 100
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            kept.append("(Cut here: ask about less at a time.)")
            break
        kept.append(line)
    return safe("\n".join([*kept, *notes]).strip())
