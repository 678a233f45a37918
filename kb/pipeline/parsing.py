"""All that can be done with an item without the file, in batches that are worth handing to another process."""

from dataclasses import dataclass, field

from ingest import formats, lockstep, serialised
from ingest.items import BadInput
from ingest.records import Discussion
from kb.merge.anchors import Ties, ties
from kb.merge.keys import with_hosts
from kb.pipeline.defaults import in_project

Task = tuple[str, bytes, str | None]


@dataclass(frozen=True)
class Parsed:
    """An item's records, serialised, with their ties; or why it could not be read."""

    records: bytes = b""
    ties: Ties = field(default_factory=Ties)
    error: str | None = None


def parse_all(tasks: list[Task]) -> list[Parsed]:
    """Parse each (format, data, project). One that fails does not stop the rest."""
    return lockstep.run_all([_parse(*task) for task in tasks])


def _parse(format: str, data: bytes, project: str | None) -> lockstep.Steps[Parsed]:
    try:
        records = yield from formats.parse_in_steps(format, data)
        yield
        return as_input(list(map(with_hosts, in_project(records, format, project))))
    except BadInput as error:
        return Parsed(error=str(error))
    except Exception as error:
        return Parsed(error=f"the {format} parser broke on it ({type(error).__name__}: {error})")


def as_input(records: list[Discussion]) -> Parsed:
    """Records with their ties. Serialised, they are an item of the format "records"."""
    return Parsed(serialised.dump(records), ties(records))
