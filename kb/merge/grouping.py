"""Sightings sorted into the discussions that they speak of."""

from dataclasses import dataclass, field

from ingest.mail import subjects
from kb.merge import series
from kb.merge.mails import Mail, distinct_mails
from kb.merge.matching import shared_words
from kb.merge.model import Sighting
from kb.merge.normalize import squeezed_ascii
from kb.merge.threading import Ancestry


@dataclass
class Group:
    """All that is known of one discussion. `mails` are people's; a robot's are among `named`."""

    named: list[tuple[Sighting, Mail | None]] = field(default_factory=list)
    mails: list[Mail] = field(default_factory=list)
    former_keys: list[str] = field(default_factory=list)


def grouped(sightings: list[Sighting]) -> tuple[dict[str, Group], dict[str, str]]:
    """The group for each key, and for each mail the nearest stored mail above it."""
    groups: dict[str, Group] = {}
    for sighting in sightings:
        if sighting.record.key and not sighting.record.envelope:
            groups.setdefault(sighting.record.key, Group()).named.append((sighting, None))
    mails = distinct_mails(sightings)
    if not mails:
        return groups, {}
    forums = list(groups)
    ancestry = Ancestry(mails)
    keys = series.keys(mails, ancestry)
    for mail in mails:
        for sighting in mail.sightings:
            if sighting.record.key:
                groups.setdefault(sighting.record.key, Group()).named.append((sighting, mail))
        if not mail.record.key:
            groups.setdefault(keys[mail.id], Group()).mails.append(mail)
    for key in sorted(forums):
        _take_in_imported(groups[key], groups)
    return groups, _stored_parents(mails, ancestry)


def _take_in_imported(forum: Group, groups: dict[str, Group]) -> None:
    """A list that was imported into a forum has its threads there again, under the same titles, tags aside."""
    records = [sighting.record for sighting, _ in forum.named]
    titles = {squeezed_ascii(subjects.parse(record.title or "").bare) for record in records}
    posts = {shared_words(message) for record in records for message in record.messages}
    for key, group in sorted(groups.items()):
        same_title = not group.named and squeezed_ascii(group.mails[0].envelope.bare_subject) in titles
        if same_title and any(shared_words(m) in posts for mail in group.mails for m in mail.record.messages):
            forum.mails += groups.pop(key).mails
            forum.former_keys.append(key)


def _stored_parents(mails: list[Mail], ancestry: Ancestry) -> dict[str, str]:
    stored = {mail.id for mail in mails}
    nearest: dict[str, str] = {}
    for node in ancestry.top_down:
        parent = ancestry.parents.get(node)
        if parent in stored or parent in nearest:
            nearest[node] = parent if parent in stored else nearest[parent]
    return nearest
