"""The review that a commit's message says it came from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ingest.references import key_of_url

_PULL = r"(?P<repository>[\w.-]++/[\w.-]++)?#(?P<number>\d{1,9})\b"
_MERGE = re.compile(rf"(?:auto |rollup )?merged? (?:pull request |PR |of )?{_PULL}", re.IGNORECASE)
_SUFFIX = re.compile(rf"\({_PULL}\)$")
_MERGE_SCRIPT = re.compile(rf"^(?:This closes|Closes(?= #\d++ from )|Github-Pull:) {_PULL}", re.MULTILINE)
_TRAILER = re.compile(r"^[ \t]*+([A-Za-z][A-Za-z -]{1,30}):[ \t]*+<?([^\s<>]++)", re.MULTILINE)
# `Link:` may also lead to a bug report; the others name the review and nothing else.
_OF_REVIEWS = (
    "differential revision",
    "pull request",
    "pull-request",
    "pull request resolved",
    "pr-url",
    "reviewed-on",
)
_OF_MAIL = ("link", "message-id")
_LONGEST_SUBJECT = 1_000


class Mention(NamedTuple):
    """A `name` is a key or a Message-ID; a bare `#N` has a `number` instead. `words` are the commit's own."""

    words: str
    name: str | None = None
    number: int | None = None
    repository: str | None = None
    url: str | None = None
    is_certain: bool = True


def pull_requests(subject: str, message: str) -> Iterator[Mention]:
    subject = subject[:_LONGEST_SUBJECT]
    for match in filter(None, (_MERGE.match(subject), _SUFFIX.search(subject), _MERGE_SCRIPT.search(message))):
        yield Mention(match[0], number=int(match["number"]), repository=match["repository"])


def trailers(message: str) -> Iterator[Mention]:
    """The last first: whoever applies a patch adds its link below those that the author gave."""
    for label, value in reversed(_TRAILER.findall(message)):
        if label.lower() in (*_OF_REVIEWS, *_OF_MAIL):
            url = value if value.startswith(("http://", "https://")) else None
            name = key_of_url(url) if url else value if "@" in value or re.fullmatch(r"D\d++", value) else None
            if name or (url and label.lower() in _OF_REVIEWS):
                yield Mention(f"{label}: {value}", name or url, url=url, is_certain=label.lower() != "link")
