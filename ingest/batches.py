"""Parsing and compressing many items at once. `python -m ingest.batches FOLDER` does so for another process."""

import shutil
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec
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


def serve(folder: Path) -> None:
    """Answer each file of tasks that standard input names with its results, in the same file."""
    # Ctrl-C is for the parent to handle; we end when it closes the pipe, or dies.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        for line in sys.stdin:
            path = folder / line.strip()
            tasks = msgspec.msgpack.decode(path.read_bytes(), type=list[Task])
            path.write_bytes(msgspec.msgpack.encode(parse_all(tasks)))
            print(flush=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
