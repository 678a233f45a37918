"""A discussion as the rules see it."""

from kb.derive.timeline.loading import batches, threads
from kb.derive.timeline.model import Timeline, TimelineCommit, TimelineMessage, TimelineThread, remembered

__all__ = ["Timeline", "TimelineCommit", "TimelineMessage", "TimelineThread", "batches", "remembered", "threads"]
