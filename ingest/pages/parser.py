"""A saved page as records: a robot's mail, a list thread or a pull request's transcript."""

import hashlib

from msgspec.structs import replace

from ingest.items import BadInput
from ingest.mail import relays
from ingest.pages import layout, relayed, transcript
from ingest.pages.layout import SavedPage
from ingest.pages.threads import thread
from ingest.records import Discussion
from ingest.text.decoding import decode


def parse(data: bytes) -> list[Discussion]:
    page = layout.read(decode(data))
    records = [record for record in _records(page) if record.messages]
    if not records:
        raise BadInput("the page holds no message")
    # The same words are the same page, whatever their line ends and encoding.
    key = "page:" + hashlib.sha256(" ".join(f"{page.title} {page.body}".split()).encode()).hexdigest()[:16]
    return [record if record.key else replace(record, key=key) for record in records]


def _records(page: SavedPage) -> list[Discussion]:
    if bare := relayed.bare(page):
        return [bare]
    if not page.sections:
        return [thread.read(page)]
    robots = [relayed.read(section) for section in page.sections]
    others = tuple(section for section, record in zip(page.sections, robots, strict=True) if not record)
    if not any(robots) and not thread.is_thread(page):
        return [transcript.read(page)]
    records = _joined([record for record in robots if record])
    if others:
        written = thread.read(replace(page, sections=others))
        records.append(relays.adopt(written, relayed.mail_of(others[0])))
    return records


def _joined(records: list[Discussion]) -> list[Discussion]:
    """Mails of one discussion as one record, so that they keep their order without dates."""
    groups: dict[str | None, list[Discussion]] = {}
    for record in records:
        groups.setdefault(record.key, []).append(record)
    return [
        replace(
            next((record for record in reversed(group) if record.state), group[0]),
            author=next((record.author for record in group if record.author), None),
            files=tuple(dict.fromkeys(path for record in group for path in record.files)),
            messages=tuple(message for record in group for message in record.messages),
        )
        for group in groups.values()
    ]
