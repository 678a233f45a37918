"""Takes out of an answer what GitLab shows only to a project's members."""

import dataclasses

import msgspec

from ingest.forges.base import ReadResult
from ingest.forges.gitlab import keys, system_notes
from ingest.forges.gitlab.shapes import Issuable, Note, NoteThread, Related
from ingest.forges.shapes import decode
from ingest.items import Ignored, Item

CONFIDENTIAL = "a confidential issue; --internal takes it"
_INTERNAL = "an internal note; --internal takes it"


def public(item: Item) -> ReadResult:
    """The item with only the fields that we read, and without internal notes; Ignored if all of it is confidential."""
    given = decode(item.data, Issuable)
    if given.confidential:
        return Ignored(item.location, CONFIDENTIAL)
    notes = given.notes
    if given.discussions is not None:
        threads = ([note for note in thread.notes if _is_public(note)] for thread in given.discussions)
        given.discussions = [NoteThread(notes) for notes in threads if notes]
    if given.iid is None and not given.notes:
        return Ignored(item.location, "a GitLab system note" if all(each.system for each in notes) else _INTERNAL)
    own = keys.address(given.web_url)
    given.closes_issues = _within(own, given.closes_issues)
    given.closing_merge_requests = _within(own, given.closing_merge_requests)
    return dataclasses.replace(item, data=msgspec.json.encode(given, order="sorted"))


def _within(own: keys.Address | None, related: list[Related] | None) -> list[Related] | None:
    """The public ones in the same project. A token may see other projects that are private."""
    placed = ((each, keys.address(each.web_url)) for each in related or () if not each.confidential)
    return related and [each for each, at in placed if at and own and at.project == own.project]


def _is_public(note: Note) -> bool:
    original = system_notes.DUPLICATE_OF.match(note.body or "") if note.system else None
    if original and not original[1].startswith("#"):
        return False
    # A note such as "mentioned in" may name a private project, so only those that we use are kept.
    return not (note.internal or note.confidential or (note.system and not system_notes.is_used(note.body)))
