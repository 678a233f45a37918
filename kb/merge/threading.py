"""Which mail answers which, with missing parents and loops."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from ingest.records import Discussion, Envelope
from kb.merge.mails import DistinctMail
from kb.merge.normalize import DAY, gap, squeezed_ascii
from kb.model import POSTING_KINDS

# How long after a mail a reply without References is still taken to answer it.
SUBJECT_WINDOW = 30 * DAY
# A reply whose parent is unknown is held against this many earlier mails with its subject.
ORPHAN_CANDIDATES = 8
# With no quote to check, it must have followed this soon.
UNQUOTED_WINDOW = 3 * DAY
SHORTEST_QUOTE = 12


class ReplyForest:
    """A forest over the ids of mails, stored or only referred to."""

    def __init__(self, mails: list[DistinctMail]) -> None:
        self.parents: dict[str, str] = {}
        self._trees: dict[str, str] = {}
        self._variants: dict[str | None, list[DistinctMail]] = defaultdict(list)
        for mail in mails:
            self._variants[mail.envelope.message_id].append(mail)
        self._wrapped = {alias: mail.id for mail in reversed(mails) for alias in mail.aliases}
        chains = {mail: self._chain(mail) for mail in mails}
        # What a mail says of itself outranks what others say of it. Of a loop, the earliest is the root.
        for mail in reversed(mails):
            if chains[mail]:
                self._link(mail.id, chains[mail][-1])
        stored = {mail.id for mail in mails}
        for mail in mails:
            for parent, child in pairwise(chains[mail]):
                if child not in stored:
                    self._link(child, parent)
        self._link_by_subject(mails, {mail for mail in mails if stored.isdisjoint(chains[mail])}, stored)
        self.top_down = self._top_down([mail.id for mail in mails])

    def _chain(self, mail: DistinctMail) -> list[str]:
        own = mail.envelope.message_id
        named = mail.envelope.references
        return [meant for name in named if name != own and (meant := self._meant(name, mail)) != mail.id]

    def _meant(self, message_id: str, reply: DistinctMail) -> str:
        """Of several mails with this Message-ID, the latest earlier one with the reply's subject."""
        variants = self._variants.get(message_id, ())
        if len(variants) > 1:
            for mail in reversed(variants[-20:]):
                earlier = (mail.sent_at or "") <= (reply.sent_at or "~")
                if earlier and mail.envelope.bare_subject == reply.envelope.bare_subject:
                    return mail.id
        return message_id if variants else self._wrapped.get(message_id, message_id)

    def _link_by_subject(self, mails: list[DistinctMail], parentless: set[DistinctMail], stored: set[str]) -> None:
        reaches = {mail: subject_reach(mail.record, mail.envelope) for mail in parentless}
        if not any(reaches.values()):
            return
        by_subject: dict[bytes, list[DistinctMail]] = defaultdict(list)
        for mail in mails:
            subject = squeezed_ascii(mail.envelope.bare_subject)
            if not subject or mail.record.key:
                continue
            reach = reaches.get(mail, 0)
            quoted = _quoted_lines(mail) if reach and mail.envelope.references and by_subject[subject] else []
            for earlier in islice(_recent_on_list(mail, by_subject[subject]), reach):
                if not mail.envelope.references or _answers(mail, quoted, earlier):
                    self._link(self._missing_top(mail.id, stored), earlier.id)
                    break
            by_subject[subject].append(mail)

    def _missing_top(self, node: str, stored: set[str]) -> str:
        """The highest of the missing mails directly above this one; itself if there is none."""
        while (parent := self.parents.get(node)) and parent not in stored:
            node = parent
        return node

    def _link(self, child: str, parent: str) -> None:
        if child not in self.parents and (own := self.tree(child)) != (other := self.tree(parent)):
            self._trees[own] = other
            self.parents[child] = parent

    def tree(self, node: str) -> str:
        """A name for the tree that this id is in."""
        # Union-find, so that looking for a loop does not walk a 5,000-deep chain for every mail.
        while (above := self._trees.get(node)) is not None:
            self._trees[node] = self._trees.get(above, above)
            node = self._trees[node]
        return node

    def _top_down(self, ids: list[str]) -> list[str]:
        """These ids and their ancestors, in the given order except that parents come first."""
        ordered: dict[str, None] = {}
        for start in ids:
            climb = []
            node: str | None = start
            while node is not None and node not in ordered:
                climb.append(node)
                node = self.parents.get(node)
            ordered.update(dict.fromkeys(reversed(climb)))
        return list(ordered)


def subject_reach(record: Discussion, envelope: Envelope) -> int:
    """How many earlier mails with its subject this one may answer, if none that it names is stored."""
    if record.key:
        return 0
    if envelope.references:
        return ORPHAN_CANDIDATES if envelope.is_reply else 0
    # Pipermail drops "Re:", so there a quote has to tell.
    quotes = any(remark.quote for message in record.messages for remark in message.remarks)
    return int(envelope.is_reply or (quotes and not is_submission(record, envelope)))


def _recent_on_list(mail: DistinctMail, earlier: list[DistinctMail]) -> Iterator[DistinctMail]:
    """Those within the window, latest first, that are not known to be of another list."""
    lists = mail.lists
    for other in reversed(earlier):
        apart = gap(other.sent_at, mail.sent_at)
        if apart is None or apart > SUBJECT_WINDOW:
            return
        if not lists or not other.lists or lists & other.lists:
            yield other


def _answers(reply: DistinctMail, quoted: list[bytes], mail: DistinctMail) -> bool:
    """Whether a reply that names an unknown parent means this mail, whose Message-ID its list may have rewritten."""
    if (reply.envelope.version or 1, reply.envelope.part) != (mail.envelope.version or 1, mail.envelope.part):
        return False
    if not quoted:
        return (gap(mail.sent_at, reply.sent_at) or 0) <= UNQUOTED_WINDOW
    return 2 * sum(map(mail.letters.__contains__, quoted)) >= len(quoted)


def _quoted_lines(reply: DistinctMail) -> list[bytes]:
    """The letters of the last lines that it quotes."""
    remarks = [remark for message in reply.record.messages for remark in message.remarks]
    quoted = "\n".join(remark.quote or (remark.code and remark.code.hunk) or "" for remark in remarks)
    return [words for line in quoted.splitlines() if len(words := squeezed_ascii(line)) >= SHORTEST_QUOTE][-20:]


def is_submission(record: Discussion, envelope: Envelope) -> bool:
    """Whether this is a patch or a cover letter, as opposed to a reply that has kept the tag or suggests a diff."""
    if envelope.is_reply or record.key or record.kind not in POSTING_KINDS:
        return False
    has_diff = any(message.commit for message in record.messages)
    return has_diff or envelope.part is not None
