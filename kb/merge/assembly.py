"""The steps of assembly, in order."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from ingest.records import Discussion
from kb.merge import mail_threads, metadata, revisions
from kb.merge.dedupe import MessageCopy, SourceRank, by_ref, copies_in, surviving
from kb.merge.grouping import RecordGroup, grouped
from kb.merge.mails import DistinctMail
from kb.merge.matching import across_sources
from kb.merge.model import Assembled, InputRecord, MergedMessage
from kb.merge.review_threads import ThreadBuilder


def assemble(records: list[InputRecord]) -> list[Assembled]:
    """The discussions that these records add up to."""
    groups, parents = grouped(records)
    discussions = [_discussion(key, group, parents) for key, group in groups.items()]
    discussions.sort(key=lambda discussion: (discussion.head.created_at or "~", discussion.key))
    refs = _Refs()
    for discussion in discussions:
        refs.claim(discussion.entries)
    for discussion in discussions:
        for entry in discussion.entries:
            entry.parent = refs.current.get(entry.parent or "", entry.parent)
        discussion.entries = _parents_first(discussion.entries)
        discussion.commits += [(e.ref, e.message.commit) for e in discussion.entries if e.message.commit]
        ThreadBuilder(discussion, refs.unique).run()
        for entry in discussion.entries:
            entry.parent = entry.parent if entry.parent in refs.current and entry.parent != entry.ref else None
    return discussions


def _discussion(key: str, group: RecordGroup, parents: dict[str, str]) -> Assembled:
    named = group.named
    if len(named) > 1:
        named = sorted(named, key=lambda pair: metadata.recency(pair[0]), reverse=True)
    records = metadata.without_false_merges([each.record for each, _ in named])
    renamed_from = sorted({former for each, _ in named for former in each.former_keys} - {key})
    copies = []
    mailed = Counter[object]()
    for index, ((each, mail), record) in enumerate(zip(named, records, strict=True)):
        holders = [copy for copy in mail.copies if _same_shape(copy.record, record)] if mail else [each]
        found = list(copies_in(record, holders, index, renamed_from, mailed))
        if mail and found and each is mail.best[0]:
            found[0].entry.aliases += {mail.id, *mail.aliases} - {found[0].entry.ref}
        if mail and found and found[0].source_rank == SourceRank.MAIL:
            found[0].entry.parent = parents.get(mail.id)
        copies += found
    for mail in group.mails:
        copies += _copies_of_mail(mail, parents.get(mail.id), len(named))
    copies, deleted = surviving(across_sources(by_ref(copies)), records)
    entries = _in_order(key, copies)
    if records:
        head, version = metadata.head_of_named(records), None
        head = replace(head, revisions=revisions.merged(records, entries), links=tuple(dict.fromkeys(head.links)))
    else:
        head, version = mail_threads.describe(key, group.mails, parents)
    revisions.assign(head.revisions, entries)
    commits = [(None, commit) for commit in metadata.commits_of(records)]
    head, aliases = _completed(head, entries), group.former_keys + renamed_from
    return Assembled(key, head, version, entries, [*commits], aliases, deleted=deleted)


def _same_shape(first: Discussion, second: Discussion) -> bool:
    return (first.kind, len(first.messages)) == (second.kind, len(second.messages))


def _copies_of_mail(mail: DistinctMail, parent: str | None, index: int) -> list[MessageCopy]:
    order = (mail.sent_at or "~", mail.envelope.part or 0)
    # What was read from a forward gives way to the mail itself.
    return [
        MessageCopy(
            MergedMessage(mail.id, message, parent, mail.aliases),
            SourceRank.PAGE if message.kind == "recovered" else SourceRank.MAIL,
            order,
            index,
        )
        for message in mail.record.messages
    ]


def _completed(head: Discussion, entries: list[MergedMessage]) -> Discussion:
    description = next((e.message for e in entries[:1] if e.message.kind == "description"), None)
    times = [entry.message.created_at for entry in entries]
    return replace(
        head,
        author=head.author or (description.author if description else None),
        created_at=head.created_at or (description.created_at if description else None),
        updated_at=max(filter(None, (head.updated_at, *times)), default=None),
        labels=tuple(sorted(head.labels)),
    )


def _in_order(key: str, copies: list[MessageCopy]) -> list[MergedMessage]:
    def place(copy: MessageCopy) -> tuple[object, ...]:
        ref = copy.entry.ref
        opens = copy.entry.message.kind == "description" or ref == key
        return not opens, *copy.order, len(ref), ref

    return [copy.entry for copy in sorted(copies, key=place)]


def _parents_first(entries: list[MergedMessage]) -> list[MergedMessage]:
    """The same order, except that a reply dated before its parent by a wrong clock follows it."""
    positions = {entry.ref: position for position, entry in enumerate(entries)}
    if all(positions.get(entry.parent or "", -1) < position for position, entry in enumerate(entries) if entry.parent):
        return entries
    unplaced = set(positions)
    waiting: dict[str, list[MergedMessage]] = defaultdict(list)
    ordered: list[MergedMessage] = []

    def place(first: MergedMessage) -> None:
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

    def claim(self, entries: list[MergedMessage]) -> None:
        renamed = {}
        for entry in entries:
            ref = self.unique(entry.ref)
            if ref != entry.ref:
                renamed[entry.ref] = entry.ref = ref
            entry.aliases = sorted(set(entry.aliases)) if entry.aliases else []
            self.current[ref] = ref
            for alias in entry.aliases:
                self.current.setdefault(alias, ref)
        for entry in entries if renamed else ():
            entry.parent = renamed.get(entry.parent or "", entry.parent)
