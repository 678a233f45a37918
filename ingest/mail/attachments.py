"""The patches and mails in an attachment, which may be compressed or an archive of several."""

import re

from ingest import limits
from ingest.items import BadInput, Item
from ingest.streams import archives, chunks, mbox

_DIFF = re.compile(rb"\n(?:diff --git |@@ -\d|\*{15}\r?\n\*\*\* \d)")
_REPLY = re.compile(rb"\nSubject: (?:\[[^\]\n]*+\] )?Re:", re.IGNORECASE)
_MEMBER_NAME = re.compile(r"\.(?:patch|diff|mbox|mbx)(?:\.txt)?$", re.IGNORECASE)


def holds_diff(data: bytes) -> bool:
    # PowerShell writes the output of `git diff` as UTF-16.
    return _DIFF.search(b"\n" + b"".join(chunks.as_utf8(iter([data]), data))) is not None


def mails(data: bytes) -> list[bytes]:
    """Each mail of an mbox; none if it is only a series of patches, or no mbox."""
    if not mbox.starts_mbox(data):
        return []
    items = mbox.items(iter([data.replace(b"\r\n", b"\n")]), "")
    found = [item.data for item in items if isinstance(item, Item)]
    # A cover letter has no diff, but a reply shows that this is a discussion.
    is_series = any(map(holds_diff, found)) and not any(_REPLY.search(mail.partition(b"\n\n")[0]) for mail in found)
    return [] if is_series else found


def files(data: bytes) -> list[bytes]:
    """Each patch or mbox in the attachment; none if it is damaged, or expands past the limit for one mail."""
    try:
        return _unpacked(data, archives.Expansion(limits.ITEM_BYTES), limits.ARCHIVE_DEPTH)
    except BadInput:
        return []


def _unpacked(data: bytes, expansion: archives.Expansion, layers: int) -> list[bytes]:
    kind = archives.kind_of(data)
    if not kind or not layers:
        return [data] if not kind and (holds_diff(data) or mbox.starts_mbox(data)) else []
    if kind in archives.DECOMPRESSORS:
        contents = iter([archives.decompressed(kind, iter([data]))])
    else:
        members = archives.members(kind, iter([data]))
        contents = (content for name, content in members if _MEMBER_NAME.search(name) and "__MACOSX/" not in name)
    files = (chunks.joined(expansion.check(content), limits.ITEM_BYTES) for content in contents)
    return [patch for file in files for patch in _unpacked(file, expansion, layers - 1)]
