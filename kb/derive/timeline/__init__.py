"""A discussion as the rules see it."""

from kb.derive.timeline.loading import load, threads
from kb.derive.timeline.model import Timeline, TimelineCommit, TimelineMessage, TimelineThread

__all__ = ["Timeline", "TimelineCommit", "TimelineMessage", "TimelineThread", "load", "threads"]
