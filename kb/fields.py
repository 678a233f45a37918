"""The fields that a search filters by. Facets, command options, MCP arguments and the site's chips follow from them."""

from dataclasses import dataclass
from typing import Literal

from kb.model import DECISIONS, LANDED, OUTCOMES, ROLES, STILL_OPEN


@dataclass(frozen=True)
class Field:
    """A filter. Of several values any will do, unless `all_required`."""

    name: str
    # The row that has the value. A message is selected through its threads or its discussion. A `proposal` field
    # is the discussion's too, but in a search by discussion it is that of the version which ended the proposal.
    of: Literal["message", "thread", "discussion", "proposal"]
    # How a typed value is read. A `part` is a name, some of its parts, or a glob.
    takes: Literal["choice", "part", "person", "topic", "key", "date"]
    help: str
    # The value as SQL over `m`, `t` or `d`. None where the filter is not a comparison with one column.
    column: str | None = None
    choices: tuple[str, ...] = ()
    metavar: str = "NAME"
    facet: bool = False
    all_required: bool = False
    synonyms: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        """The help, with the choices if there are any."""
        return f"{self.help.removesuffix('.')}: {', '.join(self.choices)}." if self.choices else self.help


_STATES = ("open", "closed", "merged")
_MESSAGE_KINDS = ("description", "comment", "review", "inline", "mail", "recovered")

_FIELDS = (
    Field("project", "discussion", "part", "In this project or list.", "d.project", facet=True),
    Field("topic", "discussion", "topic", "In a discussion with this topic.", facet=True, all_required=True),
    Field("reviewer", "message", "person", "Written by this person.", "m.author", facet=True),
    Field("author", "discussion", "person", "In a discussion that this person started.", "d.author"),
    Field("decision", "proposal", "choice", "In a discussion that ended so.", "d.decision", DECISIONS, facet=True),
    Field(
        "state",
        "proposal",
        "choice",
        "In a discussion that is now so.",
        # Mail has no state of its own, and a change that a bot or a push landed is only `closed` on its forge.
        f"""CASE WHEN d.decision IN {LANDED} THEN 'merged'
                WHEN d.state IS NOT NULL THEN iif(d.state = 'open', 'open', 'closed')
                WHEN d.decision IN {STILL_OPEN} THEN 'open' ELSE 'closed' END""",
        _STATES,
    ),
    Field("outcome", "thread", "choice", "In a thread that ended so.", "t.outcome", OUTCOMES, facet=True),
    Field(
        "path",
        "thread",
        "part",
        "About code in this file or folder.",
        "t.path",
        metavar="GLOB",
        facet=True,
        synonyms=("file",),
    ),
    Field("function", "thread", "part", "About code in this function.", "t.function"),
    Field("since", "message", "date", "Written in or after this year, month or day, or since 7d, 6m.", metavar="DATE"),
    Field("until", "message", "date", "Written in or before this year, month or day.", metavar="DATE"),
    Field("year", "message", "date", "Written in this year.", metavar="YEAR", facet=True),
    Field("kind", "message", "choice", "A message of this kind.", "m.kind", _MESSAGE_KINDS),
    Field("role", "message", "choice", "Written in this role.", "m.role", ROLES),
    Field("discussion", "discussion", "key", "In this discussion.", metavar="KEY"),
)

FIELDS = {field.name: field for field in _FIELDS}
FACETS = tuple(field.name for field in _FIELDS if field.facet)
