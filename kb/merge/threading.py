"""Which mail answers which, with missing parents and loops."""

from collections import defaultdict
from itertools import pairwise

from ingest.records import Discussion, Envelope
from kb.merge.mails import Mail
from kb.merge.normalize import DAY, gap, squeezed_ascii

# How long after a mail a reply without References is still taken to answer it.
SUBJECT_WINDOW = 30 * DAY


class Ancestry:
    """A forest over the ids of mails, stored or only referred to."""

    def __init__(self, mails: list[Mail]) -> None:
        self.parents: dict[str, str] = {}
        self._trees: dict[str, str] = {}
        self._variants: dict[str | None, list[Mail]] = defaultdict(list)
        for mail in mails:
            self._variants[mail.envelope.message_id].append(mail)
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
        self._link_by_subject(mails)
        self.top_down = self._top_down([mail.id for mail in mails])

    def _chain(self, mail: Mail) -> list[str]:
        own = mail.envelope.message_id
        return [self._meant(name, mail) for name in mail.envelope.references if name != own]

    def _meant(self, message_id: str, reply: Mail) -> str:
        """Of several mails with this Message-ID, the latest earlier one with the reply's subject."""
        variants = self._variants.get(message_id, ())
        if len(variants) > 1:
            for mail in reversed(variants[-20:]):
                earlier = (mail.sent_at or "") <= (reply.sent_at or "~")
                if earlier and mail.envelope.bare_subject == reply.envelope.bare_subject:
                    return mail.id
        return message_id

    def _link_by_subject(self, mails: list[Mail]) -> None:
        latest: dict[bytes, Mail] = {}
        for mail in mails:
            subject = squeezed_ascii(mail.envelope.bare_subject)
            before = latest.get(subject)
            if subject and before and is_stray_reply(mail.record, mail.envelope):
                apart = gap(before.sent_at, mail.sent_at)
                if apart is not None and apart <= SUBJECT_WINDOW:
                    self._link(mail.id, before.id)
            latest[subject] = mail

    def _link(self, child: str, parent: str) -> None:
        if child not in self.parents and self._tree(child) != self._tree(parent):
            self._trees[self._tree(child)] = self._tree(parent)
            self.parents[child] = parent

    def _tree(self, node: str) -> str:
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


def is_stray_reply(record: Discussion, envelope: Envelope) -> bool:
    """A reply that names no parent. Pipermail drops "Re:", so there a quote has to tell."""
    if envelope.references or record.key:
        return False
    quotes = any(remark.quote for message in record.messages for remark in message.remarks)
    return envelope.is_reply or (quotes and not is_submission(record, envelope))


def is_submission(record: Discussion, envelope: Envelope) -> bool:
    """A patch or a cover letter, as opposed to a reply that has kept the tag or suggests a diff."""
    if envelope.is_reply or record.key or record.kind not in ("patch", "rfc"):
        return False
    has_diff = any(message.commit for message in record.messages)
    return has_diff or envelope.part is not None
