"""A thread's page as one discussion: its mails, and the older ones that survive only as quotes."""

from dataclasses import dataclass

from ingest import diffs
from ingest.mail import addresses, patches, subjects
from ingest.pages.layout import ARCHIVE_TITLE, SavedPage, Section
from ingest.pages.threads import blocks, boundaries, copies, recovery, writers
from ingest.pages.threads.copies import MailCopy, Paragraph
from ingest.pages.threads.recovery import ThreadMail
from ingest.records import Discussion, DiscussionKind, Message, Person, Remark


@dataclass(frozen=True)
class _Shown:
    """A mail that is on the page in its own right, and what its label says, if it has one."""

    copies: list[MailCopy]
    body: str
    writer: Person | None = None
    date: str | None = None


def is_thread(page: SavedPage) -> bool:
    """Whether a page with labels is mail, and not a pull request's transcript."""
    title = page.title or ""
    listed = ARCHIVE_TITLE.match(title) or subjects.parse(title).list_name
    return bool(listed) or any(section.is_mail for section in page.sections)


def read(page: SavedPage) -> Discussion:
    preamble, diff = patches.extract(f"\n{page.preamble}\n")
    shown = [*_run_together(preamble), *map(_labelled, page.sections)]
    messages = _messages({mail.copies[0]: mail for mail in shown})
    archived = ARCHIVE_TITLE.match(page.title or "")
    project = "-".join(archived["list"].lower().split()) if archived else _list_of(page.sections)
    subject = subjects.parse(archived["title"] if archived else page.title or "", project)
    kind: DiscussionKind = "patch" if subject.is_patch else "rfc" if subject.is_rfc else "thread"
    # The page may start anywhere in the thread. A first mail that quotes nothing, and is answered, began it.
    opens = len(messages) > 1 and messages[0].kind == "mail" and len(shown[0].copies) == 1
    return Discussion(
        kind=kind,
        project=project or subject.list_name,
        title=subject.title or None,
        author=messages[0].author if opens and not subject.is_reply else None,
        draft=subject.draft or None,
        created_at=min((message.created_at for message in messages if message.created_at), default=None),
        files=tuple(diffs.paths(diff)),
        messages=tuple(messages),
    )


def _list_of(sections: tuple[Section, ...]) -> str | None:
    labels = (f" {section.label}" for section in sections)
    return next((label.rpartition(" via ")[2].lower() for label in labels if " via " in label), None)


def _run_together(text: str) -> list[_Shown]:
    lines = text.split("\n")
    mails = [mail for mail in boundaries.split(blocks.read(lines)) if mail]
    ends = [*(mail[0].number for mail in mails[1:]), len(lines)]
    return [
        _Shown(copies.read(mail), "\n".join(lines[mail[0].number : end]).strip("\n"))
        for mail, end in zip(mails, ends, strict=False)
    ]


def _labelled(section: Section) -> _Shown:
    found = copies.read(blocks.read(patches.extract(f"\n{section.text}\n")[0].split("\n")))
    return _Shown(found, section.text, addresses.person(section.label), section.date)


def _messages(shown: dict[MailCopy, _Shown]) -> list[Message]:
    quoted = [copy for mail in shown.values() for copy in mail.copies[1:]]
    mails_by_copy = recovery.merge(list(shown), quoted)
    parents = {merged: _parent(merged, mails_by_copy) for merged in dict.fromkeys(mails_by_copy.values())}
    order = _in_order(shown, mails_by_copy, parents)
    places = {merged: place for place, merged in enumerate(order)}
    authors = _authors(order, shown, quoted)
    messages = []
    for place, merged in enumerate(order):
        mail, above = shown.get(merged.copies[0]), parents[merged]
        remarks = _remarks(merged.paragraphs)
        message = Message(
            kind="mail" if mail else "recovered",
            parent=f"@{places[above]}" if above and places.get(above, place) < place else None,
            author=authors[merged],
            created_at=(mail and mail.date) or _day(merged, authors[merged]),
            body=mail.body if mail else "\n\n".join(remark.text for remark in remarks),
            remarks=remarks,
        )
        messages.append(message)
    return messages


def _day(merged: ThreadMail, author: Person | None) -> str | None:
    heads = [copy.head for copy in merged.copies if copy.head and copy.head.day]
    own = (head for head in heads if not (author and head.writer and writers.differ(author, head.writer)))
    return next((head.day for head in own), None)


def _parent(merged: ThreadMail, mails_by_copy: dict[MailCopy, ThreadMail]) -> ThreadMail | None:
    answered = (mails_by_copy.get(copy.answers) for copy in merged.copies if copy.answers)
    return next((other for other in answered if other and other is not merged), None)


def _in_order(
    shown: dict[MailCopy, _Shown],
    mails_by_copy: dict[MailCopy, ThreadMail],
    parents: dict[ThreadMail, ThreadMail | None],
) -> list[ThreadMail]:
    """The page's order, with each recovered mail before the first that answers or quotes it."""
    order: dict[ThreadMail, None] = {}
    for own, mail in shown.items():
        for copy in [*reversed(mail.copies[1:]), own]:
            chain: dict[ThreadMail, None] = {}
            merged = mails_by_copy.get(copy)
            while merged and merged not in order and merged not in chain and (copy is own or not merged.on_page):
                chain[merged] = None
                merged = parents[merged]
                merged = None if merged and merged.on_page else merged
            order.update(dict.fromkeys(reversed(chain)))
    return [merged for merged in order if merged.paragraphs]


def _authors(
    order: list[ThreadMail], shown: dict[MailCopy, _Shown], quoted: list[MailCopy]
) -> dict[ThreadMail, Person | None]:
    heads = [copy.head for copy in quoted if copy.head]
    named = [*(head.writer for head in heads), *(mail.writer for mail in shown.values())]
    participants = writers.Participants(
        filter(None, [*named, *(person for head in heads for person in head.to + head.cc)])
    )
    authors: dict[ThreadMail, Person | None] = {}
    habits: dict[str | None, list[MailCopy]] = {}
    for merged in order:
        mail = shown.get(merged.copies[0])
        author = authors[merged] = (mail and mail.writer) or _shown_writer(merged, participants)
        if author:
            habits.setdefault(author.name, []).append(merged.copies[0])
    for merged in order:
        if not authors[merged] and (person := writers.addressee(merged.copies[0], habits)):
            authors[merged] = participants.completed(person)
    return authors


def _shown_writer(merged: ThreadMail, participants: writers.Participants) -> Person | None:
    """The writer to show for a mail.

    Mailers garble the depth of quotes, so a signature that names someone else outweighs a header.
    """
    name = next((copy.signer for copy in merged.copies if copy.signer), None)
    signer = participants.signed(name) if name else None
    named = participants.completed(merged.named) if merged.named else None
    if named and not (signer and merged.on_page and signer in participants and writers.differ(named, signer)):
        return named
    return signer


def _remarks(paragraphs: list[Paragraph]) -> tuple[Remark, ...]:
    """Each quote starts a new point."""
    points: list[tuple[str | None, list[str]]] = []
    for paragraph in paragraphs:
        if paragraph.quote or not points:
            points.append((paragraph.quote, []))
        points[-1][1].append(paragraph.text)
    return tuple(Remark(text="\n\n".join(texts), quote=quote) for quote, texts in points)
