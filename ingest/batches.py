"""Parsing and compressing many items in one call, which is worth handing to another process."""

from dataclasses import dataclass

import zstandard

from ingest import formats, serialised
from ingest.items import BadInput

Task = tuple[str, bytes]


@dataclass(frozen=True)
class Parsed:
    """An item's records, serialised, and its data, compressed; or why it could not be read."""

    records: bytes = b""
    compressed: bytes = b""
    error: str | None = None


def parse_all(tasks: list[Task]) -> list[Parsed]:
    """Parse each (format, data). One that fails does not stop the rest."""
    compressor = zstandard.ZstdCompressor(level=3)
    results = []
    for format, data in tasks:
        try:
            results.append(Parsed(serialised.dump(formats.parse(format, data)), compressor.compress(data)))
        except BadInput as error:
            results.append(Parsed(error=str(error)))
        except Exception as error:
            results.append(Parsed(error=f"the {format} parser broke on it ({type(error).__name__}: {error})"))
    return results
