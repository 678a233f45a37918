"""All copies of a mail made one, so that each statement is kept once however often it is quoted."""

from collections import Counter
from dataclasses import dataclass, field

from ingest.pages.repeats import RUN, Seen, words
from ingest.pages.threads.copies import Copy, Paragraph
from ingest.pages.threads.writers import differ
from ingest.records import Person

# Two people may well write the same few words.
_TELLING = 12
_SHORTEST_ANSWER = 3


@dataclass(eq=False)
class Letter:
    """A mail of the thread. Its first copy is the fullest: the mail itself, if it is on the page."""

    copies: list[Copy]
    on_page: bool
    paragraphs: list[Paragraph] = field(default_factory=list)

    @property
    def named(self) -> Person | None:
        """Its writer, by the quoted header that says most."""
        people = [copy.head.writer for copy in self.copies if copy.head and copy.head.writer]
        return max(people, key=lambda person: (len((person.name or "").split()), bool(person.address)), default=None)


def merge(own: list[Copy], quoted: list[Copy]) -> dict[Copy, Letter]:
    """The mail that each copy shows. A quote that nothing attributes or repeats is nobody's."""
    thread = _Thread()
    for copy in own:
        thread.keep(copy, Letter([], on_page=True), copy.paragraphs)
    for copy in sorted(quoted, key=lambda copy: (-sum(len(words(each.text)) for each in copy.paragraphs), copy.depth)):
        thread.place(copy)
    thread.return_answers()
    return thread.letters


class _Thread:
    def __init__(self) -> None:
        self.letters: dict[Copy, Letter] = {}
        self._seen: Seen[Letter] = Seen()
        self._sent: dict[tuple[str, str, str], Letter] = {}
        self._writers: dict[Letter, Person] = {}
        self._answers: list[tuple[Copy, Paragraph]] = []

    def keep(self, copy: Copy, letter: Letter, paragraphs: list[Paragraph]) -> None:
        self.letters[copy] = letter
        letter.copies.append(copy)
        letter.paragraphs += paragraphs
        for paragraph in paragraphs:
            self._seen.add(paragraph.text, letter)
        if writer := _writer(copy):
            self._writers.setdefault(letter, writer)
        if sending := _sending(copy):
            self._sent.setdefault(sending, letter)

    def place(self, copy: Copy) -> None:
        owners = [self._seen.owner(paragraph.text) for paragraph in copy.paragraphs]
        _cut_flattened(copy, owners)
        sending = _sending(copy)
        letter = self._by_words(copy, owners) or (self._sent.get(sending) if sending else None)
        new = [
            paragraph
            for paragraph, owner in zip(copy.paragraphs, owners, strict=True)
            if owner is None or (owner is not letter and len(words(paragraph.text)) < _TELLING)
        ]
        if letter and letter.on_page:
            self.keep(copy, letter, [])
            self._note_answers(copy, owners)
        elif letter or (new and (copy.head or copy.signer)):
            self.keep(copy, letter or Letter([], on_page=False), new)

    def _by_words(self, copy: Copy, owners: list[Letter | None]) -> Letter | None:
        counts = [len(words(paragraph.text)) for paragraph in copy.paragraphs]
        votes: Counter[Letter] = Counter()
        for owner, count in zip(owners, counts, strict=True):
            if owner:
                votes[owner] += count
        if not votes:
            return None
        letter, count = votes.most_common(1)[0]
        if count >= _TELLING:
            return letter
        writer, other = _writer(copy), self._writers.get(letter)
        return None if 2 * count < sum(counts) or (writer and other and differ(writer, other)) else letter

    def _note_answers(self, copy: Copy, owners: list[Letter | None]) -> None:
        """Words in an unmarked copy that the mail itself lacks were typed there by whoever replied."""
        pairs = zip([None, *copy.paragraphs], copy.paragraphs, owners, strict=False)
        for above, paragraph, owner in pairs if copy.depth == 0 else ():
            if copy.quoter and not owner and len(words(paragraph.text)) >= _SHORTEST_ANSWER:
                self._answers.append((copy.quoter, Paragraph(paragraph.text, above.text if above else None)))

    def return_answers(self) -> None:
        for quoter, paragraph in self._answers:
            if quoter in self.letters and not self._seen.owner(paragraph.text):
                self.letters[quoter].paragraphs.append(paragraph)
                self._seen.add(paragraph.text, self.letters[quoter])


def _cut_flattened(copy: Copy, owners: list[Letter | None]) -> None:
    """Gmail puts Apple Mail's quote and the reply under it at one depth. The head is only the quote's."""
    first = next((at for at, each in enumerate(copy.paragraphs) if len(words(each.text)) > RUN), None)
    if first is None:
        return
    for at in range(first + 1, len(owners)):
        owner, is_telling = owners[at], len(words(copy.paragraphs[at].text)) >= _TELLING
        if owner and owner is not owners[first] and owner.on_page and is_telling:
            del copy.paragraphs[at:], owners[at:]
            copy.signer = None
            return


def _writer(copy: Copy) -> Person | None:
    return (copy.head and copy.head.writer) or (Person(name=copy.signer) if copy.signer else None)


def _sending(copy: Copy) -> tuple[str, str, str] | None:
    """Who sent it and when. The hour is left out, since each quoter gives it in their own zone."""
    head = copy.head
    if head and head.writer and head.writer.name and head.day and head.minute:
        return head.writer.name, head.day, head.minute
    return None
