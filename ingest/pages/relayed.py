"""A robot's mail saved as a page: its subject, a line that names the sender, and its body."""

from msgspec.structs import replace

from ingest.mail import mime, relays
from ingest.mail.mime import Mail
from ingest.pages.layout import SavedPage, Section
from ingest.records import Discussion, Envelope


def mail_of(section: Section) -> Mail:
    return mime.of_text({"From": section.label, "Subject": section.subject or ""}, section.text + "\n", section.date)


def read(section: Section) -> Discussion | None:
    """The records in a robot's notice; None if no robot wrote it."""
    record = relays.parse(mail_of(section), Envelope())
    return replace(record, envelope=None) if record else None


def bare(page: SavedPage) -> Discussion | None:
    """A robot's mail of which only the body was saved, and perhaps the subject."""
    return read(Section("", page.body, subject=page.title))
