"""Failures that the user can mend. Each message is one line that names the cause."""


class KnowledgeBaseError(Exception):
    """Something asked of a knowledge base could not be done."""


class NotFound(KnowledgeBaseError, LookupError):
    """No discussion, person, topic or source has that name."""


class UsageError(KnowledgeBaseError, ValueError):
    """An argument makes no sense."""


class ModelUnavailable(KnowledgeBaseError):
    """A model can be neither found nor downloaded."""


def check_counts(**counts: int) -> None:
    """Raise UsageError, naming the argument, unless each is a whole number from 0 up."""
    for name, count in counts.items():
        if not isinstance(count, int) or count < 0:
            raise UsageError(f"{name} must be a whole number, 0 or more, not {count!r}")
