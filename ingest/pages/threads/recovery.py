"""All copies of a mail made one, so that each statement is kept once however often it is quoted."""

from collections import Counter
from dataclasses import dataclass, field

from ingest.pages.repeats import RUN, TextIndex, words
from ingest.pages.threads.copies import MailCopy, Paragraph
from ingest.pages.threads.writers import differ
from ingest.records import Person

# Two people may well write the same few words.
_DISTINCTIVE_WORDS = 12
_SHORTEST_ANSWER = 3


@dataclass(eq=False)
class ThreadMail:
    """A mail of the thread. Its first copy is the fullest: the mail itself, if it is on the page."""

    copies: list[MailCopy]
    on_page: bool
    paragraphs: list[Paragraph] = field(default_factory=list)

    @property
    def named(self) -> Person | None:
        """Its writer, by the quoted header that says most."""
        people = [copy.head.writer for copy in self.copies if copy.head and copy.head.writer]
        return max(people, key=lambda person: (len((person.name or "").split()), bool(person.address)), default=None)


def merge(own: list[MailCopy], quoted: list[MailCopy]) -> dict[MailCopy, ThreadMail]:
    """The mail that each copy shows. A quote that nothing attributes or repeats is nobody's."""
    thread = _Merger()
    for copy in own:
        thread.keep(copy, ThreadMail([], on_page=True), copy.paragraphs)
    for copy in sorted(quoted, key=lambda copy: (-sum(len(words(each.text)) for each in copy.paragraphs), copy.depth)):
        thread.place(copy)
    thread.return_answers()
    return thread.mails_by_copy


class _Merger:
    def __init__(self) -> None:
        self.mails_by_copy: dict[MailCopy, ThreadMail] = {}
        self._seen: TextIndex[ThreadMail] = TextIndex()
        self._sent: dict[tuple[str, str, str], ThreadMail] = {}
        self._writers: dict[ThreadMail, Person] = {}
        self._answers: list[tuple[MailCopy, Paragraph]] = []

    def keep(self, copy: MailCopy, merged: ThreadMail, paragraphs: list[Paragraph]) -> None:
        self.mails_by_copy[copy] = merged
        merged.copies.append(copy)
        merged.paragraphs += paragraphs
        for paragraph in paragraphs:
            self._seen.add(paragraph.text, merged)
        if writer := _writer(copy):
            self._writers.setdefault(merged, writer)
        if sending := _sending(copy):
            self._sent.setdefault(sending, merged)

    def place(self, copy: MailCopy) -> None:
        owners = [self._seen.owner(paragraph.text) for paragraph in copy.paragraphs]
        _cut_flattened(copy, owners)
        sending = _sending(copy)
        merged = self._by_words(copy, owners) or (self._sent.get(sending) if sending else None)
        new = [
            paragraph
            for paragraph, owner in zip(copy.paragraphs, owners, strict=True)
            if owner is None or (owner is not merged and len(words(paragraph.text)) < _DISTINCTIVE_WORDS)
        ]
        if merged and merged.on_page:
            self.keep(copy, merged, [])
            self._note_answers(copy, owners)
        elif merged or (new and (copy.head or copy.signer)):
            self.keep(copy, merged or ThreadMail([], on_page=False), new)

    def _by_words(self, copy: MailCopy, owners: list[ThreadMail | None]) -> ThreadMail | None:
        counts = [len(words(paragraph.text)) for paragraph in copy.paragraphs]
        votes: Counter[ThreadMail] = Counter()
        for owner, count in zip(owners, counts, strict=True):
            if owner:
                votes[owner] += count
        if not votes:
            return None
        merged, count = votes.most_common(1)[0]
        if count >= _DISTINCTIVE_WORDS:
            return merged
        writer, other = _writer(copy), self._writers.get(merged)
        return None if 2 * count < sum(counts) or (writer and other and differ(writer, other)) else merged

    def _note_answers(self, copy: MailCopy, owners: list[ThreadMail | None]) -> None:
        """Note the words of an unmarked copy that the mail itself lacks: whoever replied typed them there."""
        pairs = zip([None, *copy.paragraphs], copy.paragraphs, owners, strict=False)
        for above, paragraph, owner in pairs if copy.depth == 0 else ():
            if copy.quoter and not owner and len(words(paragraph.text)) >= _SHORTEST_ANSWER:
                self._answers.append((copy.quoter, Paragraph(paragraph.text, above.text if above else None)))

    def return_answers(self) -> None:
        for quoter, paragraph in self._answers:
            if quoter in self.mails_by_copy and not self._seen.owner(paragraph.text):
                self.mails_by_copy[quoter].paragraphs.append(paragraph)
                self._seen.add(paragraph.text, self.mails_by_copy[quoter])


def _cut_flattened(copy: MailCopy, owners: list[ThreadMail | None]) -> None:
    """Cut a copy where the quoted mail ends.

    Gmail puts Apple Mail's quote and the reply under it at one depth. The head is only the quote's.
    """
    first = next((at for at, each in enumerate(copy.paragraphs) if len(words(each.text)) > RUN), None)
    if first is None:
        return
    for at in range(first + 1, len(owners)):
        owner, is_distinctive = owners[at], len(words(copy.paragraphs[at].text)) >= _DISTINCTIVE_WORDS
        if owner and owner is not owners[first] and owner.on_page and is_distinctive:
            del copy.paragraphs[at:], owners[at:]
            copy.signer = None
            return


def _writer(copy: MailCopy) -> Person | None:
    return (copy.head and copy.head.writer) or (Person(name=copy.signer) if copy.signer else None)


def _sending(copy: MailCopy) -> tuple[str, str, str] | None:
    """Who sent it and when. The hour is left out, since each quoter gives it in their own zone."""
    head = copy.head
    if head and head.writer and head.writer.name and head.day and head.minute:
        return head.writer.name, head.day, head.minute
    return None
