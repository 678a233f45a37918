"""Where bytes come from: files, folders, archives, standard input and live services."""

import re
from collections.abc import Iterator

from ingest.items import Event, Request

_REMOTE = re.compile(r"https?://|github:", re.IGNORECASE)


def is_remote(source: str) -> bool:
    return _REMOTE.match(source) is not None


def read(request: Request) -> Iterator[Event]:
    """All that a path, `-`, URL or `github:OWNER/REPO` holds. Raises BadInput if none of it can be read."""
    # Imported here because a search needs neither, and reading files needs no HTTP client.
    if is_remote(request.source):
        from ingest.sources import remote

        return remote.read(request)
    from ingest.sources import files

    return files.read(request)
