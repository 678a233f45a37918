"""The steps of assembly, in order."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from ingest.records import Discussion
from kb.merge import metadata, revisions
from kb.merge.dedupe import Copy, SourceRank, by_ref, copies_in, surviving
from kb.merge.grouping import Group, grouped
from kb.merge.mails import Mail
from kb.merge.matching import across_sources
from kb.merge.model import Assembled, Entry, Sighting
from kb.merge.review_threads import Threader
from kb.merge.threading import is_submission


def assemble(sightings: list[Sighting]) -> list[Assembled]:
    """The discussions that these sightings add up to."""
    groups, parents = grouped(sightings)
    discussions = [_discussion(key, group, parents) for key, group in groups.items()]
    discussions.sort(key=lambda discussion: (discussion.head.created_at or "~", discussion.key))
    refs = _Refs()
    for discussion in discussions:
        refs.settle(discussion.entries)
    for discussion in discussions:
        for entry in discussion.entries:
            entry.parent = refs.current.get(entry.parent or "", entry.parent)
        discussion.entries = _parents_first(discussion.entries)
        discussion.commits += [(e.ref, e.message.commit) for e in discussion.entries if e.message.commit]
        Threader(discussion, refs.unique).run()
        for entry in discussion.entries:
            entry.parent = entry.parent if entry.parent in refs.current and entry.parent != entry.ref else None
    return discussions


def _discussion(key: str, group: Group, parents: dict[str, str]) -> Assembled:
    named = group.named
    if len(named) > 1:
        named = sorted(named, key=lambda pair: metadata.recency(pair[0]), reverse=True)
    records = [sighting.record for sighting, _ in named]
    copies = []
    mailed = Counter[object]()
    for index, (sighting, mail) in enumerate(named):
        found = list(copies_in(key, sighting.record, index, mailed))
        if mail and found and sighting is mail.sightings[0] and found[0].entry.ref != mail.id:
            found[0].entry.aliases.append(mail.id)
        if mail and found and found[0].source_rank == SourceRank.MAIL:
            found[0].entry.parent = parents.get(mail.id)
        copies += found
    for mail in group.mails:
        copies += _copies_of_mail(mail, parents.get(mail.id), len(named))
    copies = surviving(across_sources(by_ref(copies)), records)
    head, version = (metadata.head_of_named(records), None) if records else _head_of_mails(key, group, parents)
    entries = _in_order(key, copies)
    head = replace(head, revisions=revisions.merged(records, entries), links=tuple(dict.fromkeys(head.links)))
    revisions.assign(head.revisions, entries)
    commits = [(None, commit) for commit in metadata.commits_of(records)]
    return Assembled(key, _completed(head, entries), version, entries, [*commits], group.former_keys)


def _copies_of_mail(mail: Mail, parent: str | None, index: int) -> list[Copy]:
    order = (mail.sent_at or "~", mail.envelope.part or 0)
    return [Copy(Entry(mail.id, message, parent), SourceRank.MAIL, order, index) for message in mail.record.messages]


def _head_of_mails(key: str, group: Group, parents: dict[str, str]) -> tuple[Discussion, int | None]:
    inside = {mail.id for mail in group.mails}
    tops = [mail for mail in group.mails if parents.get(mail.id) not in inside]
    submissions = [mail for mail in group.mails if is_submission(mail.record, mail.envelope)]
    opening = [mail for mail in tops if key in (mail.id, f"page:{mail.id}")]
    first = (opening or sorted(submissions, key=lambda mail: mail.envelope.part or 0) or tops)[0]
    is_start = first in submissions or (bool(opening) and not first.envelope.is_reply)
    head = metadata.head_of_thread(first.record, [mail.record for mail in submissions or opening], is_start)
    if submissions and head.kind == "thread":  # the cover letter has no tag
        return replace(head, kind="patch"), submissions[0].envelope.version
    return head, first.envelope.version


def _completed(head: Discussion, entries: list[Entry]) -> Discussion:
    description = next((e.message for e in entries[:1] if e.message.kind == "description"), None)
    times = [entry.message.created_at for entry in entries]
    return replace(
        head,
        author=head.author or (description.author if description else None),
        created_at=head.created_at or (description.created_at if description else None),
        updated_at=max(filter(None, (head.updated_at, *times)), default=None),
        labels=tuple(sorted(head.labels)),
    )


def _in_order(key: str, copies: list[Copy]) -> list[Entry]:
    def place(copy: Copy) -> tuple[object, ...]:
        opens = copy.entry.message.kind == "description" or copy.entry.ref == key
        return not opens, copy.order, len(copy.entry.ref), copy.entry.ref

    return [copy.entry for copy in sorted(copies, key=place)]


def _parents_first(entries: list[Entry]) -> list[Entry]:
    """The same order, except that a reply dated before its parent by a wrong clock follows it."""
    unplaced = {entry.ref for entry in entries}
    waiting: dict[str, list[Entry]] = defaultdict(list)
    ordered: list[Entry] = []

    def place(first: Entry) -> None:
        ready = [first]
        while ready:
            entry = ready.pop()
            if entry.ref in unplaced:
                unplaced.remove(entry.ref)
                ordered.append(entry)
                ready += reversed(waiting.pop(entry.ref, ()))

    for entry in entries:
        if entry.parent in unplaced:
            waiting[entry.parent].append(entry)
        else:
            place(entry)
    for entry in entries:
        if entry.ref in unplaced:  # in a loop, which is cut here
            entry.parent = None
            place(entry)
    return ordered


class _Refs:
    """Keeps refs unique across a cluster: on a clash the earliest keeps the bare one."""

    def __init__(self) -> None:
        self.current: dict[str, str] = {}
        self._taken: dict[str, int] = {}

    def unique(self, wanted: str) -> str:
        ref = wanted
        while ref in self._taken:
            self._taken[wanted] += 1
            ref = f"{wanted}~{self._taken[wanted]}"
        self._taken[ref] = 1
        return ref

    def settle(self, entries: list[Entry]) -> None:
        renamed = {}
        for entry in entries:
            ref = self.unique(entry.ref)
            if ref != entry.ref:
                renamed[entry.ref] = entry.ref = ref
            entry.aliases = sorted(set(entry.aliases))
            self.current[ref] = ref
            for alias in entry.aliases:
                self.current.setdefault(alias, ref)
        for entry in entries:
            entry.parent = renamed.get(entry.parent or "", entry.parent)
