"""Records sorted into the discussions that they speak of."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from ingest.mail import subjects
from kb.merge import keys, series
from kb.merge.mails import DistinctMail, distinct_mails
from kb.merge.matching import shared_words
from kb.merge.metadata import recency
from kb.merge.model import InputRecord
from kb.merge.normalize import squeezed_ascii
from kb.merge.threading import ReplyForest


@dataclass
class RecordGroup:
    """All that is known of one discussion. `mails` are people's; a robot's are among `named`."""

    named: list[tuple[InputRecord, DistinctMail | None]] = field(default_factory=list)
    mails: list[DistinctMail] = field(default_factory=list)
    former_keys: list[str] = field(default_factory=list)


def grouped(records: list[InputRecord]) -> tuple[dict[str, RecordGroup], dict[str, str]]:
    """The group for each key, and for each mail the nearest stored mail above it."""
    records = _by_platform_id(records)
    groups: dict[str, RecordGroup] = {}
    for each in records:
        if each.record.key and not each.record.envelope:
            groups.setdefault(each.record.key, RecordGroup()).named.append((each, None))
    mails = distinct_mails(records)
    if not mails:
        return groups, {}
    forums = [key for key, group in groups.items() if group.named[0][0].record.kind in ("rfc", "thread")]
    forest = ReplyForest(mails)
    homes = series.keys(mails, forest)
    for mail in mails:
        for each in mail.best:
            if each.record.key:
                groups.setdefault(each.record.key, RecordGroup()).named.append((each, mail))
        if not mail.record.key:
            groups.setdefault(homes[mail.id], RecordGroup()).mails.append(mail)
    for key in sorted(forums):
        _take_in_imported(groups[key], groups)
    return groups, _stored_parents(mails, forest)


def _by_platform_id(records: list[InputRecord]) -> list[InputRecord]:
    """These records, each under the latest key of the discussion that has its platform id.

    A key that has passed to another discussion, as when a repository is made anew, leaves the earlier one `KEY~2`.
    """
    identified = [each for each in records if each.record.platform_id and each.record.key]
    if len(identified) < 2:
        return records
    identified.sort(key=lambda each: (each.seen_at or each.record.updated_at or "", recency(each)))
    # A record that does not know its URL has a made-up key, which never outranks a real one.
    identified.sort(key=lambda each: not (each.record.key or "").startswith("page:"))
    latest = {keys.platform_name(each.record): each.record for each in identified}
    births: dict[str | None, set[str]] = defaultdict(set)
    for record in latest.values():
        births[record.key].add(record.created_at or "")
    present = {}
    for name, record in latest.items():
        later = sum(birth > (record.created_at or "~") for birth in births[record.key])
        present[name] = f"{record.key}~{later + 1}" if later else record.key
    # A robot's mail has no id, and follows the discussion that last had its key.
    last_holder = {each.record.key: present[keys.platform_name(each.record)] for each in identified}
    in_use = set(present.values())

    def rekeyed(each: InputRecord) -> InputRecord:
        old = each.record.key
        key = present.get(keys.platform_name(each.record)) or (old if old in in_use else last_holder.get(old))
        if not old or not key or key == old:
            return each
        former_keys = () if old in in_use else (*each.former_keys, old)
        return replace(each, record=keys.moved(each.record, key), former_keys=former_keys)

    return [rekeyed(each) for each in records]


def _take_in_imported(forum: RecordGroup, groups: dict[str, RecordGroup]) -> None:
    """Move into a forum's topic the mail threads that it imported: they have its title, tags aside, and its words."""
    records = [each.record for each, _ in forum.named]
    titles = {squeezed_ascii(subjects.parse(record.title or "").bare) for record in records}
    posts = {shared_words(message) for record in records for message in record.messages}
    for key, group in sorted(groups.items()):
        same_title = not group.named and squeezed_ascii(group.mails[0].envelope.bare_subject) in titles
        if same_title and any(shared_words(m) in posts for mail in group.mails for m in mail.record.messages):
            forum.mails += groups.pop(key).mails
            forum.former_keys.append(key)


def _stored_parents(mails: list[DistinctMail], forest: ReplyForest) -> dict[str, str]:
    stored = {mail.id for mail in mails}
    nearest: dict[str, str] = {}
    for node in forest.top_down:
        parent = forest.parents.get(node)
        if parent in stored or parent in nearest:
            nearest[node] = parent if parent in stored else nearest[parent]
    return nearest
