"""A project's review history in one SQLite file. Start with `KnowledgeBase`."""

from typing import TYPE_CHECKING, Any

from kb.errors import KnowledgeBaseError, ModelUnavailable, NotFound, UsageError
from kb.progress import Reporter

if TYPE_CHECKING:
    from kb.api import KnowledgeBase

__all__ = ["KnowledgeBase", "KnowledgeBaseError", "ModelUnavailable", "NotFound", "Reporter", "UsageError"]


def __getattr__(name: str) -> Any:
    # Datasette imports our plugin at every start, also for people who never open a knowledge base.
    if name == "KnowledgeBase":
        from kb.api import KnowledgeBase

        return KnowledgeBase
    raise AttributeError(f"module 'kb' has no attribute {name!r}")
