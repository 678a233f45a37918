"""A person's own reply to a robot's mail belongs to the same pull request or revision."""

import re

from msgspec.structs import replace

from ingest.forges import llvm
from ingest.mail.mime import Mail
from ingest.mail.relays import llvm_lists, phabricator
from ingest.mail.relays.parts import PULL_URL, PullName
from ingest.records import Discussion

_PULL_URL = re.compile(PULL_URL)
_REVISION_URL = re.compile(phabricator.REVISION_URL)
_PULL_MAIL = re.compile(r"(?:llvm\.org/)?([\w.-]++/[\w.-]++)/pull/(\d{1,9})(?:/[\w/]*+)?@github\.com")
_REVISION_MAIL = re.compile(r"differential-rev-PHID-[\w-]++@([\w.-]++)")
_REPO_TAG = re.compile(r"\[([\w.-]++/[\w.-]++)\] ")
_REPLY_MARKS = re.compile(r"(?i:(?:re|aw|fwd?): ?)*+")


def adopt(record: Discussion, mail: Mail) -> Discussion:
    """The record of a person's mail, under the key that its subject still names, if any."""
    references = record.envelope.references if record.envelope else ()
    if number := llvm_lists.PULL_NUMBER.search(mail.subject):
        subject = _REPLY_MARKS.sub("", mail.subject[: number.start()], count=1)
        title = _REPO_TAG.sub("", llvm_lists.untagged(subject)[0], count=1)
        named = _pull(mail, int(number[1]), references)
    elif "D" in mail.subject and (number := phabricator.SUBJECT.search(mail.subject)):
        title = mail.subject[number.end() :]
        named = _revision(mail, int(number[1]), references)
    else:
        return record
    if not named:
        return record
    return replace(named, envelope=record.envelope, title=title.strip() or None, messages=record.messages)


def _pull(mail: Mail, number: int, references: tuple[str, ...]) -> Discussion | None:
    for reference in references:
        if (found := _PULL_MAIL.fullmatch(reference)) and int(found[2]) == number:
            return PullName(found[1], number).record()
    for link in _PULL_URL.finditer(mail.text):
        if int(link["number"]) == number:
            return PullName.of(link).record()
    if llvm_lists.carried(mail):
        return PullName(llvm.REPOSITORY, number).record()
    tag = _REPO_TAG.search(mail.subject)
    return PullName(tag[1], number).record() if tag else None


def _revision(mail: Mail, number: int, references: tuple[str, ...]) -> Discussion | None:
    hosts = [link["host"] for link in _REVISION_URL.finditer(mail.text) if int(link["number"]) == number]
    hosts += [found[1] for reference in references if (found := _REVISION_MAIL.fullmatch(reference))]
    hosts += [llvm.REVIEWS] if llvm_lists.carried(mail) else []
    return phabricator.revision(hosts[0], number) if hosts else None
