"""A GitLab merge request or issue in its REST shape, or some of its notes, as a record."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from ingest import diffs
from ingest.forges import building, tokens
from ingest.forges.accounts import person
from ingest.forges.gitlab import keys, system_notes
from ingest.forges.gitlab.shapes import Issuable, Note, NoteThread, Position, User, Version
from ingest.forges.shapes import clean, decode, one_line, page_key, present, small
from ingest.records import Code, Discussion, Link, Message, MessageKind, Person, Revision, State, StateReason
from ingest.text import markdown, times

_STATES: dict[str, State] = {
    "opened": "open", "reopened": "open", "locked": "open", "closed": "closed", "merged": "merged",
}  # fmt: skip
_DRAFT = re.compile(r"^(?:(?:draft|wip):|\[(?:draft|wip)\]|\(draft\)) *+", re.IGNORECASE)
# All deleted accounts are this one.
_GHOST = re.compile(r"ghost\d*+")
_VERDICTS = ("approved", "changes_requested", "dismissed")
_WHOLE: tuple[MessageKind, ...] = ("comment", "review", "inline", "event")


def parse(data: bytes) -> list[Discussion]:
    given = decode(data, Issuable)
    if given.iid is not None:
        return [_IssuableBuilder(given).discussion()]
    # Notes that were saved by themselves name their merge request or issue only by its id.
    first = next(iter(given.notes), Note())
    on_what = (first.noteable_type or "").replace(" ", "").lower()
    if on_what not in ("mergerequest", "issue"):
        return []
    whole = replace(given, id=first.noteable_id, iid=first.noteable_iid)
    return [_IssuableBuilder(whole, "issue" if on_what == "issue" else "merge_request").discussion()]


def files(version: Version) -> tuple[str, ...]:
    return building.names(each.new_path for each in version.diffs or ())


class _IssuableBuilder:
    def __init__(self, given: Issuable, kind: Literal["issue", "merge_request"] | None = None) -> None:
        self._given = given
        self._address = keys.address(given.web_url)
        is_merge_request = self._address.sign == "!" if self._address else given.target_branch is not None
        self._kind = kind or ("merge_request" if is_merge_request else "issue")
        users = present([given.author, *(note.author for note in given.notes)])
        site = next(filter(None, [self._address and self._address.url, *(each.web_url for each in users)]), None)
        self._host = tokens.origin(site)[1] if site else None
        self._key = self._address.key if self._address else page_key(["gitlab", self._host, self._kind, given.id])
        self._url = self._address.url if self._address else None
        self._versions = sorted(given.versions or (), key=lambda each: (times.utc(each.created_at) or "", each.id))

    def discussion(self) -> Discussion:
        given = self._given
        state = _STATES.get(given.state or "")
        is_merged, is_ended = state == "merged", state in ("merged", "closed")
        notes = [message for thread in given.discussions or () for message in self._thread(thread)]
        ending = next((each for each in reversed(notes) if state and each.action == state), Message(kind="event"))
        # `merge_user` is also whoever set an automatic merge that is still waiting.
        closer = (given.merge_user or given.merged_by) if is_merged else given.closed_by
        closed_at = times.utc(given.merged_at if is_merged else given.closed_at) or ending.created_at
        latest = self._versions[-1] if self._versions else Version(0)
        links = self._links()
        # A fast-forward merge makes no commit of its own.
        landed = given.merge_commit_sha or given.squash_commit_sha or given.sha
        named = re.split("[!#]", given.references.full or "")[0] if given.references else None
        return Discussion(
            kind=self._kind,
            key=self._key,
            project=self._address.project if self._address else one_line(named),
            number=self._address.number if self._address else small(given.iid),
            title=one_line(_DRAFT.sub("", given.title or "") if self._kind == "merge_request" else given.title),
            url=self._url,
            author=self._person(given.author),
            draft=given.work_in_progress if given.draft is None else given.draft,
            created_at=times.utc(given.created_at),
            updated_at=times.utc(given.updated_at),
            state=state,
            closed_at=closed_at if is_ended else None,
            closed_by=(self._person(closer) or ending.author) if is_ended else None,
            base_branch=one_line(given.target_branch),
            merge_commit=one_line(landed) if is_merged else None,
            labels=building.names(given.label_names),
            files=files(latest),
            commits=tuple(building.commit(each.id, each.message) for each in reversed(latest.commits or ())),
            messages=building.in_order([*self._description(), *notes, *self._approvals(notes)]),
            complete=_WHOLE if given.is_complete else (),
            platform_id=str(given.id) if given.id else None,
            repository_id=str(given.project_id) if given.project_id else None,
            state_reason=_state_reason(links) if is_ended else None,
            revisions=self._revisions(),
            links=links,
        )

    def _description(self) -> Iterator[Message]:
        given = self._given
        if given.title is not None or given.description:
            note = Note(body=given.description, author=given.author, created_at=given.created_at)
            yield replace(self._message("description", note), ref=self._url or self._key)

    def _thread(self, thread: NoteThread) -> Iterator[Message]:
        written = [note for note in thread.notes if not note.system]
        position = next((note.position for note in written if note.position), None)
        code = self._code(position) if position else None
        outdated = None
        if any(note.system and system_notes.LINE_CHANGED.match(note.body or "") for note in thread.notes):
            outdated = True
        elif position and position.head_sha and position.head_sha == self._given.sha:
            # GitLab moves a note on to each new version, until its line changes.
            outdated = False
        first = None
        for note in written:
            message = self._message("inline" if code else "comment", note, code)
            yield replace(message, parent=first, resolved=note.resolved if note.resolvable else None, outdated=outdated)
            first = first or message.ref
        for note in thread.notes:
            action = system_notes.action(note.body) if note.system else None
            # Versions tell of pushes more exactly.
            if action and not (action == "pushed" and self._versions):
                kind: MessageKind = "review" if action in _VERDICTS else "event"
                yield replace(self._message(kind, replace(note, body=None)), action=action)

    def _approvals(self, notes: list[Message]) -> Iterator[Message]:
        """The present approvals that no system note tells of."""
        noted = {each.author.login for each in notes if each.author and each.action == "approved"}
        for each in (self._given.approvals.approved_by or ()) if self._given.approvals else ():
            if each.user and each.user.username not in noted:
                message = self._message("review", Note(author=each.user, created_at=each.approved_at))
                yield replace(message, ref=f"{self._url or self._key}#approval-{each.user.username}", action="approved")

    def _message(self, kind: MessageKind, note: Note, code: Code | None = None) -> Message:
        body, anchor = clean(note.body), f"#note_{note.id}" if note.id else ""
        return Message(
            kind=kind,
            ref=(self._url or self._key) + anchor if anchor else None,
            url=self._url and self._url + anchor,
            author=self._person(note.author),
            created_at=times.utc(note.created_at),
            updated_at=times.utc(note.updated_at),
            body=body,
            markdown=True,
            remarks=markdown.remarks(body, code),
            code=code,
        )

    def _code(self, position: Position) -> Code | None:
        """Where a note is. GitLab gives no hunk, so it is cut from the diff of the note's version."""
        side: Literal["old", "new"] = "new" if position.new_line else "old"
        line = position.new_line or position.old_line
        changed = (
            file for each in self._versions if each.head_commit_sha == position.head_sha for file in each.diffs or ()
        )
        diff = next((each.diff for each in changed if each.new_path == position.new_path and each.diff), None)
        hunk = diffs.hunk_up_to(clean(diff), line, side) if diff and line else None
        return building.code(position.new_path or position.old_path, line, hunk, side)

    def _revisions(self) -> tuple[Revision, ...]:
        found: list[Revision] = []
        for each in self._versions:
            # A new target branch makes a version too, with the same head.
            if not found or found[-1].sha != each.head_commit_sha:
                found.append(Revision(sha=one_line(each.head_commit_sha), created_at=times.utc(each.created_at)))
        return tuple(found) or ((Revision(sha=one_line(self._given.sha)),) if self._given.sha else ())

    def _links(self) -> tuple[Link, ...]:
        given = self._given
        merged = [each for each in given.closing_merge_requests or () if each.state == "merged"]
        links = [Link("fixes", to.key) for each in given.closes_issues or () if (to := keys.address(each.web_url))]
        links += [Link("fixed_by", to.key) for each in merged if (to := keys.address(each.web_url))]
        marks = present(system_notes.DUPLICATE_OF.match(note.body or "") for note in given.notes if note.system)
        # Reopening an issue takes the mark back.
        if marks and given.state == "closed" and (named := keys.MENTION.fullmatch(marks[-1][1])) and self._address:
            # As in a merge request, since an issue's own key may not show that it is on GitLab.
            original = keys.mentioned(named, self._address._replace(sign="!").key)
            links += [Link("duplicates", original)] if original else []
        return tuple(links)

    def _person(self, user: User | None) -> Person | None:
        if user is None or _GHOST.fullmatch(user.username or ""):
            return None
        found = person(user.username, user.name, is_bot=bool(user.bot))
        return found and replace(found, host=self._host)


def _state_reason(links: tuple[Link, ...]) -> StateReason | None:
    """GitLab records no reason, but these links show one."""
    kinds = {link.kind for link in links}
    return "duplicate" if "duplicates" in kinds else "completed" if "fixed_by" in kinds else None
