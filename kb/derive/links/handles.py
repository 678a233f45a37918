"""Names for a discussion other than its key. Each starts with a space, which no key does."""

import re
from functools import lru_cache
from hashlib import blake2b

from kb.derive.timeline import Timeline

_SHORT_SHA = 7
_LEADING_TAGS = re.compile(r"^(?:\s*\[[^\[\]]{0,80}\]){1,8}")
_PULL_NUMBER = re.compile(r"\(#\d+\)\s*$")
_WORD = re.compile(r"\w+")


def offered(timeline: Timeline) -> dict[str, bool]:
    """The discussion's handles, each with whether it stands for all of the change or for one commit."""
    if timeline.kind == "thread":
        return {}
    found: dict[str, bool] = {}
    for commit in timeline.patches:
        for handle in (commit.sha and of_sha(commit.sha), of_subject(commit.subject or "")):
            if handle:
                found[handle] = len(timeline.patches) == 1
    if timeline.merge_commit:
        found[of_sha(timeline.merge_commit)] = True
    if timeline.title:
        # A series with no cover letter has the title of its first patch.
        handle = of_subject(timeline.title)
        found[handle] = found.get(handle, True) or not timeline.is_mailed
    if timeline.is_mailed and timeline.author and timeline.created_at:
        found[of_month(timeline.author, timeline.created_at)] = False
    return found


def is_handle(name: str) -> bool:
    """Whether this is a handle, and not a key or a Message-ID."""
    return name.startswith(" ")


def is_month(handle: str) -> bool:
    """Whether `of_month` made this handle."""
    return handle.startswith(" m")


def of_sha(sha: str) -> str:
    """The handle of a commit, however far its id is abbreviated."""
    return f" c{sha[:_SHORT_SHA].lower()}"


@lru_cache(maxsize=10_000)
def of_subject(subject: str) -> str:
    """The handle of a title or a commit's subject."""
    return _hashed("s", " ".join(words(subject)))


def of_month(author: str, time: str, months_before: int = 0) -> str:
    """The handle of all that one person mailed in a month."""
    return _hashed("m", f"{int(time[:4]) * 12 + int(time[5:7]) - months_before} {author}")


def words(subject: str) -> list[str]:
    """What stays of a subject when it is sent again or committed."""
    bare = _PULL_NUMBER.sub("", _LEADING_TAGS.sub("", subject[:500]))
    return [word.removesuffix("s") for word in _WORD.findall(bare.lower())] or [subject]


def _hashed(kind: str, text: str) -> str:
    return f" {kind}{blake2b(text.encode(), digest_size=7).hexdigest()}"
