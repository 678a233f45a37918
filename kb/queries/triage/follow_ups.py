"""The work that was put off when a change landed, and the later work that seems to do it."""

import re
import sqlite3
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

from ingest import references
from kb.derive.topics import tags
from kb.model import CHANGE_KINDS, STILL_OPEN, Quote
from kb.queries.evidence import quote_of
from kb.queries.results import FollowUp, Fulfilment
from kb.text import quoting, terms, tokens

_PROMISES = """
    SELECT discussion, f.title, promised_at, evidence_ref, promise, point_text, raised_by, path, line, promised_by,
           author, f.project, (SELECT url FROM messages WHERE ref = (SELECT message FROM threads WHERE ref = f.thread))
    FROM follow_ups f CROSS JOIN discussions d ON d.key = f.discussion
    WHERE f.decision = 'merged' AND coalesce(promised_at >= :since, 1) AND (:project IS NULL OR f.project = :project)
      AND (:author IS NULL OR :author IN (promised_by, author))
      AND (:reviewer IS NULL OR :reviewer IN (promised_by, raised_by) AND :reviewer IS NOT author)
    ORDER BY promised_at DESC, evidence_ref, thread"""
_WORK = f"""
    SELECT key, NULL, title, url, decision, created_at,
           coalesce((SELECT text FROM messages WHERE discussion = d.key ORDER BY position LIMIT 1), '')
    FROM discussions d WHERE {{}} AND kind IN {CHANGE_KINDS} AND key != :key
      AND +decision IN {("merged", *STILL_OPEN)}
      AND key NOT IN (SELECT discussion FROM proposals WHERE proposal = :key)"""
_NAMING_IT = _WORK.format("key IN (SELECT source FROM links WHERE target = :key)")
_BY_THE_SAME_PERSON = _WORK.format("author = :person AND created_at BETWEEN :day AND date(:day, '+6 months')")
_COMMITS = """
    SELECT NULL, sha, subject, NULL, 'merged', authored_at, text, author, author_address FROM git_commits c
    WHERE parents = 1 AND authored_at >= ? AND NOT EXISTS (SELECT 1 FROM git_matches WHERE git_commit = c.id)"""
_WORD = re.compile(r"[^\W\d_][^\W_]{2,}")
# The words of any promise or any title, which do not say what the work is.
_UNINFORMATIVE = terms.COMMON_WORDS | tokens.vocabulary(
    "follow followup separate later future next patch series change commit add fix remove leave left nit code "
    "test new update open address http com github pull"
)


class _Work(NamedTuple):
    key: str | None
    commit: str | None
    title: str | None
    url: str | None
    decision: str
    created_at: str | None
    text: str


def find(
    db: sqlite3.Connection, since: str | None, *, project: str | None, author: str | None, reviewer: str | None
) -> Iterator[FollowUp]:
    """The follow-ups promised since a time, the latest first."""
    values = {"since": since, "project": project, "author": author, "reviewer": reviewer}
    rows = db.execute(_PROMISES, values).fetchall()
    commits = _commits_by_author(db, since) if rows else {}
    work = cache(partial(_work, db))
    for key, title, at, ref, text, point, raised_by, path, line, promiser, its_author, its_project, point_url in rows:
        promise = quote_of(db, ref, text) or Quote()
        own: list[_Work] = []
        for person in filter(None, dict.fromkeys((promiser, its_author))):
            own += [*work(_BY_THE_SAME_PERSON, key, person, (at or "")[:10]), *commits.get(person, ())]
        links = [url.rpartition("#")[2] for url in (promise.url, point_url) if url and "#" in url]
        cited = references.find(text or "", key, its_project)
        named = [each for each in own if each.key in cited]
        wanted = _words(f"{point or ''} {text or ''}") - _words(title or "")
        yield FollowUp(
            key=key, title=title, promise=promise, point=quoting.plain(point) if point and point != text else None,
            raised_by=raised_by, path=path, line=line,
            kept_by=_fulfilment(wanted, links, named, _after(at, work(_NAMING_IT, key)), _after(at, own)),
        )  # fmt: skip


def _work(db: sqlite3.Connection, sql: str, key: str, person: str = "", day: str = "") -> list[_Work]:
    values = {"key": key, "person": person, "day": day}
    return list(map(_Work._make, db.execute(sql, values)))


def _commits_by_author(db: sqlite3.Connection, since: str | None) -> dict[str, list[_Work]]:
    """The commits that came from no stored discussion, under the names that their authors have in discussions."""
    found: dict[str, list[_Work]] = {}
    people = dict(db.execute("SELECT address, person FROM identities WHERE address != ''"))
    for *work, name, address in db.execute(_COMMITS, [since or ""]):
        found.setdefault(people.get(address, name), []).append(_Work(*work))
    return found


def _after(time: str | None, work: list[_Work]) -> list[_Work]:
    later = (each for each in work if time and (each.created_at or "") > time)
    return sorted(later, key=lambda each: (each.decision != "merged", each.created_at))


def _fulfilment(
    wanted: set[str], links: list[str], named: list[_Work], naming: list[_Work], own: list[_Work]
) -> Fulfilment | None:
    """Work that the promise names or that links to it, else work with a title like what was put off."""
    linking = (each for each in naming if any(link in each.text for link in links))
    for reason, candidates in (
        ("named in the promise", iter(named)),
        ("links to the comment", linking),
        ("names the change, and has a like title", (each for each in naming if _is_like(each, wanted, 2, 1 / 4))),
        ("by the same person, with a like title", (each for each in own if _is_like(each, wanted, 3, 3 / 5))),
    ):
        if found := next(candidates, None):
            key, commit, title, url, decision = found[:5]
            return Fulfilment(key=key, commit=commit, title=title, url=url, decision=decision, reason=reason)
    return None


def _is_like(work: _Work, wanted: set[str], fewest: int, share: float) -> bool:
    title = _title_words(work.title or "")
    return len(title & wanted) >= max(fewest, share * len(title))


@lru_cache(maxsize=10_000)
def _title_words(title: str) -> set[str]:
    return _words(tags.of_title(title)[1])


def _words(text: str) -> set[str]:
    return set(map(terms.singular, set(_WORD.findall(text.lower())) - _UNINFORMATIVE)) - _UNINFORMATIVE
