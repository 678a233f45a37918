"""Takes out of an answer what GitLab shows only to a project's members."""

import dataclasses

import msgspec

from ingest.forges.base import Outcome
from ingest.forges.gitlab import system_notes
from ingest.forges.gitlab.shapes import Issuable, Note, NoteThread
from ingest.forges.shapes import decode
from ingest.items import Ignored, Item

CONFIDENTIAL = "a confidential issue; --internal takes it"
_INTERNAL = "an internal note; --internal takes it"


def public(item: Item) -> Outcome:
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
    given.closes_issues = given.closes_issues and [each for each in given.closes_issues if not each.confidential]
    return dataclasses.replace(item, data=msgspec.json.encode(given, order="sorted"))


def _is_public(note: Note) -> bool:
    # A note such as "mentioned in" may name a private project, so only those that we use are kept.
    return not (note.internal or note.confidential or (note.system and not system_notes.is_used(note.body)))
