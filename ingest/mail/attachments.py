"""The patches in an attachment, which may be compressed or an archive of several."""

import re

from ingest import limits
from ingest.items import BadInput
from ingest.streams import archives, chunks

_DIFF = re.compile(rb"\n(?:diff --git |@@ -\d|\*{15}\r?\n\*\*\* \d)")
_PATCH_NAME = re.compile(r"\.(?:patch|diff)$", re.IGNORECASE)


def holds_diff(data: bytes) -> bool:
    # PowerShell writes the output of `git diff` as UTF-16.
    return _DIFF.search(b"\n" + b"".join(chunks.as_utf8(iter([data]), data))) is not None


def patches(data: bytes) -> list[bytes]:
    """Each patch in the attachment; none if it is damaged, or expands past the limit for one mail."""
    try:
        return _unpacked(data, archives.Expansion(limits.ITEM_BYTES), limits.ARCHIVE_DEPTH)
    except BadInput:
        return []


def _unpacked(data: bytes, expansion: archives.Expansion, layers: int) -> list[bytes]:
    kind = archives.kind_of(data)
    if not kind or not layers:
        return [data] if not kind and holds_diff(data) else []
    if kind in archives.DECOMPRESSORS:
        contents = iter([archives.decompressed(kind, iter([data]))])
    else:
        members = archives.members(kind, iter([data]))
        contents = (content for name, content in members if _PATCH_NAME.search(name) and "__MACOSX/" not in name)
    files = (chunks.joined(expansion.check(content), limits.ITEM_BYTES) for content in contents)
    return [patch for file in files for patch in _unpacked(file, expansion, layers - 1)]
