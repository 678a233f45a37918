"""The methods of `KnowledgeBase` that show what is stored."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kb.api.session import Session

if TYPE_CHECKING:
    from kb.queries.overview import Overview
    from kb.queries.person import PersonProfile
    from kb.queries.results import DiscussionView, Status
    from kb.queries.topic import TopicProfile


class QueryMethods(Session):
    """A discussion, a person, a topic and the whole file."""

    def show(self, key: str) -> DiscussionView:
        """A discussion with its digest, messages and threads. A former key, a URL or a ref will do."""
        from kb.queries import show
        from kb.store import names

        with self._reading() as db:
            return show.load(db, names.discussion(db, key))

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
