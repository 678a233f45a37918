"""The former name of `spellings`."""

from kb.derive.topics.spellings import judge, retract

__all__ = ["judge", "retract"]
