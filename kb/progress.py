"""How a long job tells of itself. The base class is silent; the command line draws a bar."""

# The tasks that follow reading, and take long.
DERIVING, PUBLISHING, EMBEDDING = "Deriving", "Publishing", "Embedding"


class Reporter:
    """Receives progress and one-line notices. Subclass it to show them."""

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        """`done` of `total` units of `task` are finished."""

    def remaining(self, seconds: float | None) -> None:
        """The time left of all the tasks of an ingest, sync or rebuild; None until it has been measured."""

    def notice(self, line: str) -> None:
        """Something that the user should read now."""
