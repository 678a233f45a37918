"""The lines of a mail that it says are someone else's."""

import re
from collections.abc import Callable, Iterator

from ingest.mail import quoted_headers
from ingest.records import Person
from ingest.text import attributions, header_blocks

_QUOTE_MARKS = re.compile(r"(?:[ \t]{0,4}>)*+")


def depth_of(line: str) -> int:
    marks = _QUOTE_MARKS.match(line)
    return marks[0].count(">") if marks else 0


def lines_of(body: str, is_meant: Callable[[Person | None], bool]) -> Iterator[str]:
    """Yield the lines under each attribution or header block that names this person, less its quotes and diff."""
    rows = [(depth_of(line), line.lstrip("> \t").rstrip()) for line in body.split("\n")]
    rows = [row for row in rows if row[1]]
    theirs: set[int] = set()
    for index, (depth, line) in enumerate(rows):
        field = header_blocks.field(line)
        if field and field[0] == "From":
            writer = quoted_headers.of_block({"From": field[1]}).writer
            # The fields come first, so it is not yet known whether the quote is marked.
            depths = {depth, depth + 1}
        elif attribution := _attribution([text for at, text in rows[max(0, index - 2) : index + 1] if at == depth]):
            writer = quoted_headers.of_attribution(attribution).writer
            depths = {depth + 1} if rows[index + 1 : index + 2] and rows[index + 1][0] > depth else {depth, depth + 1}
        else:
            if line.startswith(("diff --git ", "@@ -")):
                # The code that others comment on stays with their comments.
                theirs.discard(depth)
            elif depth in theirs and not (field and field[0] != "Subject"):
                yield line
            continue
        theirs = {each for each in theirs if each < min(depths)} | (depths if is_meant(writer) else set())


def _attribution(lines: list[str]) -> str:
    """Return the attribution that ends with the last of these lines, if one does."""
    return " ".join(lines[len(attributions.without_attribution(lines)) :]) if lines[-1].endswith((":", "：")) else ""
