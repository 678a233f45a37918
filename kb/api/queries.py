"""The methods of `KnowledgeBase` that show what is stored."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from kb.api.search import SearchMethods
from kb.errors import NotFound, UsageError

if TYPE_CHECKING:
    from kb.queries.overview import Overview
    from kb.queries.person import PersonProfile
    from kb.queries.results import DiscussionView, History, Status, Triage
    from kb.queries.topic import TopicProfile

# One word that is a number, or ends in one after a forge's sign, or is a URL, a Message-ID or a commit's id.
_KEY_LIKE = re.compile(r"(?:\S*[#!/])?\d+|\S+(?:@|://)\S+|(?=[a-f]*\d)[0-9a-f]{7,64}")
_OTHER_MATCHES = 3


class QueryMethods(SearchMethods):
    """A discussion, a person, a topic and the whole file."""

    def show(self, key: str) -> DiscussionView:
        """A discussion with its digest, messages and threads. A former key, a URL or a ref will do."""
        from kb.queries import show
        from kb.store import names

        with self._reading() as db:
            return show.load(db, names.discussion(db, key))

    def history(self, key: str) -> History:
        """Every version and attempt of a proposal, oldest first. Words that are no key are a query for it."""
        from kb.queries.history import history
        from kb.queries.results import Mention
        from kb.store import names

        if not key.strip():
            raise UsageError("name a discussion, or give the words to search for")
        with self._reading() as db:
            if _KEY_LIKE.fullmatch(key.strip()) or names.discussions(db, key):
                return history(db, names.discussion(db, key))
        hits = self.search_discussions(key, 1 + 2 * _OTHER_MATCHES).hits
        if not hits:
            raise NotFound(f"no discussion matches {key!r}")
        with self._reading() as db:
            found = history(db, hits[0].key)
        shown = {step.key for step in found.steps}
        others = [Mention(hit.key, hit.title, hit.decision) for hit in hits if hit.key not in shown]
        return replace(found, query=key, other_matches=tuple(others[:_OTHER_MATCHES]))

    def locate(self, name: str) -> tuple[str, str | None]:
        """Return the key of the discussion that `show(name)` shows, and the ref of the message if one was named."""
        from kb.store import names

        with self._reading() as db:
            return names.discussion(db, name), names.message(db, name)

    def triage(
        self,
        *,
        reviewer: str | None = None,
        author: str | None = None,
        project: str | None = None,
        since: str | None = None,
    ) -> Triage:
        """The open proposals by whose turn it is, and the follow-ups that were promised.

        `since` bounds the follow-ups and the mailed proposals; it defaults to a year before the last activity.
        """
        from kb.queries.triage import triage

        with self._reading() as db:
            return triage(db, reviewer=reviewer, author=author, project=project, since=since)

    def status(self, *, check: bool = False) -> Status:
        """Contents, sources and failures. `check` also tests the file's integrity, which reads all of it."""
        from kb.queries.status import status

        with self._reading() as db:
            return status(db, check)

    def overview(self) -> Overview:
        """What the file holds, how fresh it is, and what was decided lately."""
        from kb.queries.overview import overview

        with self._reading() as db:
            return overview(db)

    def person(self, name: str) -> PersonProfile:
        """What one person reviews and proposes, and how that ended."""
        from kb.queries.person import person

        with self._reading() as db:
            return person(db, name)

    def topic(self, name: str) -> TopicProfile:
        """What was proposed on one topic, how that ended, and who knows the area."""
        from kb.queries.topic import topic

        with self._reading() as db:
            return topic(db, name)
