"""A proposal from first to last: what led to it, each version, what landed, and what became of that."""

import json
import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from kb.derive import fingerprints
from kb.model import CONVERSATION_KINDS, LANDED, MAILED_KINDS, Quote
from kb.queries import changelog, versions
from kb.queries.evidence import quote_of, ruling_of
from kb.queries.results import History, HistoryStep, LandedCommit
from kb.text import phrases, quoting, terms

# The role of the source of each kind of link whose target is in the history.
_SEQUELS = {"relands": "reland", "reverts": "revert", "cherry_picks": "cherry_pick"}
_LIKE_TITLE = 0.2
_REWORDED = 0.5
# Messages by reviewers.
_SHORT_REVIEW = 3
_FEW_REQUESTS = 4
_SHARED_TERMS = 2
_GOES_ON = re.compile(r"(?:@\S+ )?(?:also|and|same|ditto|yes|yeah)\b", re.I)


class _ObjectionCandidate(NamedTuple):
    """A request that may be the objection. It `is_firm` if it asks for changes, and its writer did not sign off."""

    ref: str
    text: str
    is_firm: bool


def history(db: sqlite3.Connection, key: str) -> History:
    """The history of the proposal that a stored discussion belongs to, reverts, puts back or was fixed by."""
    start = _original(db, key)
    found = versions.versions(db, start)
    proposal = next((each.key for each in found if each.is_proposal), start)
    keys = [each.key for each in found]
    roles = dict(_origins(db, keys)) | dict(_sequels(db, keys)) | dict.fromkeys(keys, "version")
    rows = db.execute(
        "SELECT d.key FROM json_each(?) CROSS JOIN discussions d ON d.key = value ORDER BY created_at, version, d.key",
        [json.dumps(list(roles))],
    )
    steps = tuple(_step(db, each, roles[each], proposal) for (each,) in rows.fetchall())
    final = next(step for step in steps if step.key == proposal)
    summary = (start == key and len(found) > 1 and versions.summary(found, key)) or versions.ending(found, key)
    if relands := [step for step in steps if step.role == "reland" and step.decision.decision == "merged"]:
        summary += f"; relanded as {relands[-1].label}"
    return History(key=key, proposal=proposal, title=final.title, summary=summary, steps=steps)


def _original(db: sqlite3.Connection, key: str) -> str:
    """The change that a discussion reverts, relands or cherry-picks, or that fixed it, if there is just one."""
    seen = [key]
    while True:
        rows = db.execute(
            """SELECT DISTINCT proposal FROM proposals WHERE discussion IN (
                   SELECT target FROM links WHERE source = ?1 AND kind IN ('reverts', 'relands', 'cherry_picks')
                   UNION SELECT source FROM links WHERE target = ?1 AND kind = 'fixes')""",
            [seen[-1]],
        ).fetchall()
        earlier = [row[0] for row in rows]
        # The revert of a revert names both the revert and the change.
        if len(earlier) > 1:
            query = "SELECT 1 FROM links WHERE source = ? AND kind = 'reverts'"
            earlier = [each for each in earlier if not db.execute(query, [each]).fetchone()]
        if len(earlier) != 1 or earlier[0] in seen:
            return seen[-1]
        seen += earlier


def _origins(db: sqlite3.Connection, keys: list[str]) -> Iterator[tuple[str, str]]:
    """The issues that the versions are to fix, and the earlier RFCs, threads and issues that they cite as their own."""
    rows = db.execute(
        """SELECT o.key, o.kind, o.title, d.title, c.kind != 'mentions' OR o.kind = 'rfc' AND o.author = d.author
           FROM json_each(?1) CROSS JOIN discussions d ON d.key = value
           CROSS JOIN claims c ON c.discussion = d.key CROSS JOIN discussions o ON o.key = c.other
           WHERE o.kind IN ('issue', 'rfc', 'thread') AND (c.kind IN ('fixes', 'says_fixes', 'would_fix')
               OR c.kind = 'mentions' AND c.message NOT NULL AND o.created_at < d.created_at)
           UNION ALL SELECT o.key, o.kind, NULL, NULL, 1 FROM json_each(?1) CROSS JOIN links l ON source = value
           CROSS JOIN discussions o ON o.key = target WHERE l.kind = 'fixes' AND o.kind = 'issue'""",
        [json.dumps(keys)],
    )
    for key, kind, title, own_title, is_certain in rows:
        if is_certain or kind == "rfc" or fingerprints.similarity(title or "", own_title or "") >= _LIKE_TITLE:
            yield key, kind


def _sequels(db: sqlite3.Connection, keys: list[str]) -> Iterator[tuple[str, str]]:
    """What reverts, relands or cherry-picks one of these, and so on. An issue leads to the changes that fixed it."""
    seen, latest = set(keys), keys
    while latest:
        rows = db.execute(
            """SELECT source, l.kind FROM json_each(?) CROSS JOIN links l ON target = value
               WHERE l.kind IN ('relands', 'reverts', 'cherry_picks', 'fixes') ORDER BY l.kind DESC""",
            [json.dumps(latest)],
        )
        found = {source: _SEQUELS.get(kind, "fix") for source, kind in rows if source not in seen}
        yield from found.items()
        latest = list(found)
        seen.update(latest)


def _step(db: sqlite3.Connection, key: str, role: str, beside: str) -> HistoryStep:
    kind, version, title, url, project, author, created_at = db.execute(
        "SELECT kind, version, title, url, project, author, created_at FROM discussions WHERE key = ?", [key]
    ).fetchone()
    decision = ruling_of(db, key)
    patches = fingerprints.patch_subjects(db, key)
    previous = _previous(db, key) if role == "version" else None
    before = fingerprints.patch_subjects(db, previous) if previous else {}
    # Where no patch keeps its subject, there is no telling what was added from what was reworded.
    comparable = not before.keys().isdisjoint(patches)
    fell = role == "version" and kind not in CONVERSATION_KINDS and decision.decision not in LANDED
    return HistoryStep(
        key=key,
        role=kind if role == "version" and kind in CONVERSATION_KINDS else role,
        label="resent" if previous and kind == "patch" and not version else versions.label(key, kind, version, beside),
        title=title,
        url=url,
        project=project,
        author=author,
        created_at=created_at,
        decision=decision,
        objection=_objection(db, key) if fell and decision.decision != "rejected" else None,
        changes=_changes(db, key, kind, version) if role == "version" else (),
        added=_only_in(patches, before) if comparable else (),
        dropped=_only_in(before, patches) if comparable else (),
        patches=len(patches),
        landed=_landed(db, key),
    )


def _only_in(patches: dict[str, str], others: dict[str, str]) -> tuple[str, ...]:
    """The subjects that the other version lacks, even in other words."""
    unmatched = [subject for name, subject in others.items() if name not in patches]
    return tuple(
        subject
        for name, subject in patches.items()
        if name not in others and all(fingerprints.similarity(subject, each) < _REWORDED for each in unmatched)
    )


def _previous(db: sqlite3.Connection, key: str) -> str | None:
    """Of the discussions that this one supersedes, the one with the highest version, then the most patches."""
    row = db.execute(
        """SELECT key FROM links CROSS JOIN discussions ON key = target WHERE source = ? AND links.kind = 'supersedes'
           ORDER BY coalesce(version, 1) DESC, (SELECT count(subject) FROM commits WHERE discussion = key) DESC, key""",
        [key],
    ).fetchone()
    return row[0] if row else None


def _objection(db: sqlite3.Connection, key: str) -> Quote | None:
    """Opposition to the whole, else the request that stands out in a short review. In a long one none does."""
    query = """SELECT evidence_ref, evidence FROM reviews
               WHERE discussion = ? AND stance = 'reject' AND evidence NOT NULL ORDER BY created_at, reviewer"""
    for ref, text in db.execute(query, [key]).fetchall():
        if _stands_alone(text):
            return quote_of(db, ref, text)
    query = """SELECT count(*) FROM messages
               WHERE discussion = ? AND role = 'reviewer' AND text != '' AND stance NOT IN ('approve', 'concept')"""
    if db.execute(query, [key]).fetchone()[0] > _SHORT_REVIEW:
        return None
    requests = _requests(db, key)
    main = requests[0] if len(requests) == 1 else _answered(db, key, requests)
    return quote_of(db, main.ref, main.text) if main and main.is_firm and _stands_alone(main.text) else None


def _requests(db: sqlite3.Connection, key: str) -> list[_ObjectionCandidate]:
    """What reviewers asked for, on the code or of the whole change, but for nits."""
    rows = db.execute(
        """SELECT m.ref, point_text, m.stance IN ('changes', 'reject') AND r.stance IS NOT 'approve', m.position
           FROM threads t CROSS JOIN messages m ON m.ref = t.message
           LEFT JOIN reviews r ON r.discussion = t.discussion AND r.reviewer = m.author
           WHERE t.discussion = ?1 AND point = 'request' AND point_text NOT NULL AND m.role = 'reviewer'
           UNION ALL
           SELECT m.ref, evidence, m.stance IN ('changes', 'reject'), m.position
           FROM reviews r CROSS JOIN messages m ON m.ref = evidence_ref
           WHERE r.discussion = ?1 AND r.stance IN ('changes', 'addressed') AND evidence NOT NULL
             AND NOT EXISTS (SELECT 1 FROM threads WHERE message = m.ref AND point = 'request')
           ORDER BY 4, 2""",
        [key],
    )
    return [_ObjectionCandidate._make(row[:-1]) for row in rows]


def _answered(db: sqlite3.Connection, key: str, requests: list[_ObjectionCandidate]) -> _ObjectionCandidate | None:
    """Of a few requests, the one that the next version's changelog has most words of."""
    if len(requests) > _FEW_REQUESTS:
        return None
    following = db.execute(
        """SELECT key, d.kind, version FROM links CROSS JOIN discussions d ON key = source
           WHERE target = ? AND links.kind = 'supersedes'""",
        [key],
    )
    changed = _terms(" ".join(each.text or "" for row in following.fetchall() for each in _changes(db, *row)))
    best = max(requests, key=lambda each: len(_terms(each.text) & changed), default=None)
    return best if best and len(_terms(best.text) & changed) >= _SHARED_TERMS else None


def _stands_alone(text: str) -> bool:
    """False for code, for words that go on from others, and for praise or "Needs a rebase"."""
    is_prose = len(text.split()) >= quoting.REASON and not text.endswith((";", "{", "}")) and text[0] != '"'
    objects = "rebase" not in text.lower() and "looks-good" not in phrases.affirmed(text)
    return is_prose and objects and not _GOES_ON.match(text)


def _terms(text: str) -> set[str]:
    return set(fingerprints.words(text)) - terms.STOP_WORDS


def _changes(db: sqlite3.Connection, key: str, kind: str, version: int | None) -> tuple[Quote, ...]:
    """The entries of a posting's changelog, or the sentence of a description that names what it replaces."""
    if kind in MAILED_KINDS:
        rows = db.execute(
            """SELECT ref, text FROM messages WHERE discussion = ?1
               AND (position = 0 OR ref IN (SELECT message FROM commits WHERE discussion = ?1)) ORDER BY position""",
            [key],
        )
        logs = ([(ref, entry) for entry in changelog.entries(text, version or 1)] for ref, text in rows.fetchall())
        said = next(filter(None, logs), []) if (version or 1) > 1 else []
    else:
        rows = db.execute(
            """SELECT message, evidence, text, c.kind FROM claims c CROSS JOIN messages ON ref = message
               WHERE c.discussion = ? AND c.kind IN ('supersedes', 'rivals') AND other NOT NULL AND evidence NOT NULL
               ORDER BY name LIMIT 1""",
            [key],
        )
        quoted = [(ref, quoting.with_reason(named, text, 2 * quoting.REASON), how) for ref, named, text, how in rows]
        # "An alternative to #12." does not say how it differs.
        said = [
            (ref, words) for ref, words, how in quoted if how != "rivals" or len(words.split()) > 2 * quoting.REASON
        ]
    return tuple(filter(None, (quote_of(db, ref, quoting.cut(words)) for ref, words in said)))


def _landed(db: sqlite3.Connection, key: str) -> tuple[LandedCommit, ...]:
    """The patches that landed one by one, else the merge."""
    queries = (
        "SELECT subject, sha FROM landed_patches WHERE discussion = ? ORDER BY position",
        """SELECT DISTINCT subject, sha FROM git_matches CROSS JOIN git_commits ON id = git_commit
           WHERE discussion = ? AND position IS NULL ORDER BY committed_at, sha""",
        f"""SELECT NULL, merge_commit FROM discussions
           WHERE key = ? AND merge_commit NOT NULL AND decision IN {LANDED}""",
    )
    rows = next(filter(None, (db.execute(query, [key]).fetchall() for query in queries)), [])
    return tuple(LandedCommit(subject=subject, sha=sha) for subject, sha in rows)
