"""How a long job tells of itself. The base class is silent; the command line draws a bar."""


class Reporter:
    """Receives progress and one-line notices. Subclass it to show them."""

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        """`done` of `total` units of `task` are finished."""

    def notice(self, line: str) -> None:
        """Something that the user should read now."""
