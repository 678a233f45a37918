"""A pull request's revisions. GitHub records force-pushes only: other pushes show in the commits' dates."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from ingest.records import Message, Revision

# Commits made so soon after one another, as by a rebase, are taken to have been pushed together.
_ONE_PUSH = timedelta(minutes=10)


def revisions(
    opened_at: str | None, forced: Iterable[Revision], commits: Sequence[Revision], head: str | None, until: str | None
) -> tuple[Revision, ...]:
    """The opening and each later push, oldest first; only the undated head where the input shows no history.

    `commits` are the pull request's present ones in order, with their committers' dates. No push is later than `until`.
    """
    force_pushes = sorted((each for each in forced if each.created_at), key=lambda each: each.created_at or "")
    dated = [each for each in commits if each.created_at]
    if not opened_at or not (force_pushes or dated):
        return (Revision(sha=head),) if head else ()
    *found, last = [Revision(created_at=opened_at), *force_pushes]
    carried = _carried(last, dated)
    found.append(replace(last, sha=dated[carried - 1].sha) if carried and not last.sha else last)
    found += _ordinary_pushes(dated[carried:], last.created_at or opened_at, until)
    if head and found[-1].sha is None:
        found[-1] = replace(found[-1], sha=head)
    elif head and found[-1].sha != head:
        found.append(Revision(sha=head))
    return tuple(found)


def checked(message: Message, pushes: Sequence[Revision], commits: Sequence[Revision]) -> Message:
    """The message, with `outdated` unknown if no push after it can have changed its lines.

    A comment on an early commit of a series is outdated from the start, if a later commit touches its lines.
    """
    if not message.outdated or not message.sha or not any(each.sha == message.sha for each in (*commits, *pushes[-1:])):
        return message
    at_head = bool(pushes) and pushes[-1].sha == message.sha
    pushed_since = any((each.created_at or "") > (message.created_at or "") for each in pushes)
    return message if pushed_since and not at_head else replace(message, outdated=None)


def _carried(push: Revision, commits: Sequence[Revision]) -> int:
    """How many of the commits were there after this push."""
    named = [count for count, each in enumerate(commits, 1) if push.sha and each.sha == push.sha]
    older = [count for count, each in enumerate(commits, 1) if (each.created_at or "") <= (push.created_at or "")]
    return max(named or older, default=0)


def _ordinary_pushes(commits: Sequence[Revision], since: str, until: str | None) -> list[Revision]:
    pushes: list[Revision] = []
    for commit in commits:
        # A committer's clock may be wrong either way.
        made_at = commit.created_at or since
        at = max(since, min(made_at, until or made_at))
        if pushes and datetime.fromisoformat(at[:19]) - datetime.fromisoformat(since[:19]) <= _ONE_PUSH:
            pushes.pop()
        pushes.append(Revision(sha=commit.sha, created_at=at))
        since = at
    return pushes
