"""Group the requests that ask for one thing, and keep the groups that amount to a rule."""

import json
import posixpath
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from kb.advice.conventions import requests, wording
from kb.advice.conventions.requests import StoredRequest
from kb.advice.results import Convention, ConventionExample, Conventions
from kb.derive.requests import subjects
from kb.errors import UsageError
from kb.store import names
from kb.text import quoting

# In how many proposals, and of how many authors, something must have been asked.
_FEWEST_PROPOSALS = 3
_FEWEST_AUTHORS = 2
_FEWEST_OF_A_KIND = 8
# How often it must have been asked within the filters.
_FEWEST_WANTED = 2
# A request is no rule if the opposite is asked this often, in proportion.
_CONTESTED = 0.75
_OPPOSITE = {"add": "remove", "remove": "add"}
_HALF_LIFE_YEARS = 4
# What a newcomer could not have learnt in another project counts more.
_OWN = 2
_EXAMPLES = 3
_NAMES = 5
# A request that is seldom made on a file, such as for a rebase, belongs to no part of the tree.
_ON_FILES = 0.25
# Only so many of the latest sentences compete to be shown.
_MOST_COMPARED = 300
_OUTCOMES = """
    SELECT ref, message, outcome FROM threads t WHERE ref IN (SELECT value FROM json_each(?1))
    AND (?2 IS NULL OR NOT EXISTS (
        SELECT 1 FROM decisions WHERE discussion = t.discussion AND thread = t.ref AND +decided_at > ?2))
"""


def conventions(
    db: sqlite3.Connection,
    limit: int,
    examples: int | None,
    path: str | None,
    topic: str | None,
    reviewer: str | None,
    since: str | None,
    project: str | None,
) -> Conventions:
    """Return the conventions most asked for within the filters."""
    if limit < 0 or (examples is not None and examples < 1):
        raise UsageError("limit must be 0 or more, and examples 1 or more")
    asked = requests.load(db, path, topic, reviewer, since)
    if project := (project or "").strip():
        chosen = names.projects(db, project)
        asked = [each for each in asked if each.project in chosen]
    groups = ([each for each in group if each.is_wanted] for group in recurring(asked))
    ranked = sorted((group for group in groups if proposals(group) >= _FEWEST_WANTED), key=weight, reverse=True)
    found = filter(None, (describe(db, group, examples) for group in ranked))
    return Conventions(conventions=tuple(islice(found, min(limit, len(ranked)))))


def recurring(asked: Iterable[StoredRequest]) -> Iterator[list[StoredRequest]]:
    """Yield the requests for each thing that one project asks of several authors, and seldom contradicts."""
    groups = defaultdict(list)
    for each in asked:
        groups[each.project, each.action, each.subject].append(each)
    for (project, action, subject), group in groups.items():
        count = proposals(group)
        # One remark that is pasted into several discussions is no habit.
        is_rare = min(count, len({each.sentence for each in group})) < _FEWEST_PROPOSALS
        if is_rare or len({each.proposer or each.proposal for each in group}) < _FEWEST_AUTHORS:
            continue
        opposed = proposals(groups.get((project, _OPPOSITE.get(action, ""), subject), []))
        if opposed < _CONTESTED * count and wording.agree(group):
            yield from _by_qualifier(group)


def _by_qualifier(group: list[StoredRequest]) -> Iterator[list[StoredRequest]]:
    """Yield each kind that is often asked for by name, such as "doxygen comment", and then the rest."""
    kinds = defaultdict(list)
    for each in group:
        kinds[each.qualifier].append(each)
    own = {qualifier for qualifier, kind in kinds.items() if qualifier and proposals(kind) >= _FEWEST_OF_A_KIND}
    yield from (kinds[qualifier] for qualifier in sorted(own))
    if proposals(rest := [each for each in group if each.qualifier not in own]) >= _FEWEST_PROPOSALS:
        yield rest


def describe(
    db: sqlite3.Connection, group: Sequence[StoredRequest], examples: int | None = _EXAMPLES, until: str | None = None
) -> Convention | None:
    """Return the convention that these requests show, or None if authors mostly declined them."""
    group = list({each.ref: each for each in group}.values())
    outcomes = _outcomes(db, group, until)
    counts = Counter(outcomes.values())
    if counts["declined"] > max(counts["accepted"], 1):
        return None
    latest = sorted(group, key=lambda each: (each.created_at or "", each.ref), reverse=True)
    ranked = wording.clearest_first(latest[:_MOST_COMPARED])
    ranked.sort(key=lambda each: outcomes.get(each) == "declined")
    shown = islice(_varied(ranked), examples) if examples else [*ranked, *latest[_MOST_COMPARED:]]
    folders = [posixpath.dirname(each.path) or "." for each in group if each.path]
    return Convention(
        statement=wording.trimmed(ranked[0].sentence),
        project=group[0].project,
        requests=len(group),
        proposals=proposals(group),
        followed=counts["accepted"],
        declined=counts["declined"],
        reviewers=_commonest(each.reviewer for each in group),
        reviewer_count=len({each.reviewer for each in group if each.reviewer}),
        paths=_commonest(folders) if len(folders) >= _ON_FILES * len(group) else {},
        last_asked_at=latest[0].created_at,
        examples=tuple(_example(each, outcomes.get(each)) for each in shown),
    )


def proposals(group: Iterable[StoredRequest]) -> int:
    """Return in how many proposals these requests were made."""
    return len({each.proposal for each in group})


def weight(group: Sequence[StoredRequest]) -> tuple[float, str, str]:
    """Return the key by which conventions are ranked. A request counts half after four years."""
    years = {each.proposal: int((each.created_at or "2000")[:4]) for each in group}
    recent = sum(2 ** ((year - 2000) / _HALF_LIFE_YEARS) for year in sorted(years.values()))
    is_universal = subjects.is_universal(group[0].action, group[0].subject) and not all(
        each.qualifier for each in group
    )
    return recent * (1 if is_universal else _OWN), group[0].subject, group[0].ref


def _outcomes(db: sqlite3.Connection, group: Sequence[StoredRequest], until: str | None) -> dict[StoredRequest, str]:
    """Return what came of the requests that opened a thread. Its outcome says nothing of one made further down."""
    rows = db.execute(_OUTCOMES, [json.dumps([each.thread for each in group if each.thread]), until])
    known = {(thread, message): outcome for thread, message, outcome in rows}
    return {each: known[each.thread, each.ref] for each in group if (each.thread, each.ref) in known}


def _varied(ranked: Iterable[StoredRequest]) -> Iterator[StoredRequest]:
    """Yield the requests that repeat no earlier one's proposal or words."""
    seen: set[str] = set()
    for each in ranked:
        marks = {each.proposal, wording.trimmed(each.sentence).lower().rstrip(".?!")}
        if not marks & seen:
            seen |= marks
            yield each


def _example(request: StoredRequest, outcome: str | None) -> ConventionExample:
    return ConventionExample(
        text=quoting.plain(request.sentence),
        ref=request.ref,
        url=request.url,
        author=request.reviewer,
        created_at=request.created_at,
        discussion=request.discussion,
        path=request.path,
        outcome=outcome or "unknown",
    )


def _commonest(values: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(sorted(filter(None, values))).most_common(_NAMES))
