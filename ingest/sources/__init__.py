"""Where bytes come from: files, folders, archives, standard input and live services."""

from collections.abc import Iterator

from ingest.forges import registry
from ingest.items import Event, Request


def is_remote(source: str) -> bool:
    return source.lower().startswith(("http://", "https://")) or registry.of_short_source(source) is not None


def read(request: Request) -> Iterator[Event]:
    """All that a path, `-`, URL or a source like `github:OWNER/REPO` holds. Raises BadInput if none can be read."""
    events = _read(request)
    return events if request.internal else (registry.public(event) for event in events)


def _read(request: Request) -> Iterator[Event]:
    # Imported here because a search needs neither, and reading files needs no HTTP client.
    if is_remote(request.source):
        from ingest.sources import remote

        return remote.read(request)
    from ingest.sources import files

    return files.read(request)
