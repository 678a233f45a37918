"""What has happened on one open proposal, as far as it bears on whose turn it is."""

import json
import sqlite3
from dataclasses import dataclass
from typing import NamedTuple

from kb.model import DISOWNED, MAILED_KINDS

_MANY_SIGN_OFFS = 20


class ActivityMessage(NamedTuple):
    """A message by a person. `point` is the kind of point, if the message opens a thread.

    `answers` is the writer of the message that it quotes or replies to.
    """

    ref: str
    author: str | None
    role: str
    kind: str
    created_at: str | None
    stance: str
    action: str | None
    association: str | None
    text: str
    answers: str | None
    point: str | None
    point_text: str | None
    outcome: str | None
    is_patch: bool


class ReviewRow(NamedTuple):
    """A row of `reviews`."""

    stance: str
    waits_on: str | None
    evidence_ref: str | None
    evidence: str | None


@dataclass(frozen=True)
class Activity:
    """What has happened on one open proposal.

    `messages` are in order of writing. `push` is the number and time of the latest revision after the first.
    """

    title: str
    author: str | None
    created_at: str | None
    is_draft: bool
    is_mailed: bool
    labels: list[str]
    messages: list[ActivityMessage]
    push: tuple[int, str] | None
    standings: dict[str, ReviewRow]
    # Those whose sign-off lets a change land in its project.
    trusted: frozenset[str]

    @property
    def last_at(self) -> str | None:
        """When a person last wrote or pushed. A change of labels does not count."""
        times = [self.created_at, self.push and self.push[1], *(each.created_at for each in self.messages)]
        return max(filter(None, times), default=None)

    def holding(self, *stances: str) -> list[str]:
        """The reviewers who have one of these standings."""
        return [name for name, review in self.standings.items() if review.stance in stances]


def trusted(db: sqlite3.Connection) -> dict[str | None, frozenset[str]]:
    """For each project, those who have merged changes or have signed off many that were merged."""
    rows = db.execute(
        """SELECT project, json_group_array(person) FROM (
               SELECT project, person FROM maintainers
               UNION SELECT project, reviewer FROM reviews WHERE stance = 'approve' AND decision = 'merged'
                     GROUP BY project, reviewer HAVING count(*) >= ?)
           GROUP BY project""",
        [_MANY_SIGN_OFFS],
    )
    return {project: frozenset(json.loads(people)) for project, people in rows}


def load(db: sqlite3.Connection, key: str, trusted_in: dict[str | None, frozenset[str]]) -> Activity:
    """The activity on a stored discussion."""
    title, author, created_at, draft, kind, labels, project = db.execute(
        "SELECT title, author, created_at, draft, kind, labels, project FROM discussions WHERE key = ?", [key]
    ).fetchone()
    # Of the threads that a mail opens, a request or a question speaks for it.
    messages = db.execute(
        f"""SELECT m.ref, author, role, kind, created_at, stance, action, association, text,
                  coalesce((SELECT author FROM messages WHERE ref = m.parent AND kind = 'mail'),
                           (SELECT q.author FROM remarks r CROSS JOIN messages q ON q.discussion = ?1
                            WHERE r.message = m.ref AND q.position < m.position AND length(r.quote) > 15
                              AND instr(q.text, substr(r.quote, 1, 40)) ORDER BY r.position, q.position),
                           (SELECT q.author FROM remarks r CROSS JOIN remarks o ON o.thread = r.thread
                            CROSS JOIN messages q ON q.ref = o.message
                            WHERE r.message = m.ref AND q.position < m.position AND q.author IS NOT m.author
                            ORDER BY q.position DESC)),
                  point, point_text, outcome,
                  m.ref IN (SELECT message FROM commits WHERE discussion = ?1 AND subject NOT NULL AND message NOT NULL)
           FROM messages m LEFT JOIN (
               SELECT message, point, point_text, outcome, max(point IN ('request', 'question'))
               FROM threads WHERE discussion = ?1 GROUP BY message) t ON t.message = m.ref
           WHERE discussion = ?1 AND role != 'bot' AND kind != 'event'
             AND coalesce(hidden, '') NOT IN {DISOWNED}
           ORDER BY position""",
        [key],
    )
    push = db.execute(
        """SELECT number, created_at FROM revisions WHERE discussion = ? AND number > 1 AND created_at NOT NULL
           ORDER BY number DESC""",
        [key],
    ).fetchone()
    reviews = db.execute(
        "SELECT reviewer, stance, waits_on, evidence_ref, evidence FROM reviews WHERE discussion = ? ORDER BY 1", [key]
    )
    return Activity(
        title=title or "",
        author=author,
        created_at=created_at,
        is_draft=bool(draft),
        is_mailed=kind in MAILED_KINDS,
        labels=json.loads(labels),
        messages=list(map(ActivityMessage._make, messages)),
        push=None if kind in MAILED_KINDS else push,
        standings={name: ReviewRow(*rest) for name, *rest in reviews},
        trusted=trusted_in.get(project, frozenset()),
    )
