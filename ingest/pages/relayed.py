"""A robot's mail saved as a page: its subject, a line that names the sender, and its body."""

from msgspec.structs import replace

from ingest.mail import addresses, headers, relays
from ingest.mail.mime import Mail
from ingest.pages.layout import Page, Section
from ingest.records import Discussion, Envelope


def mail_of(section: Section) -> Mail:
    subject = section.subject or ""
    return Mail(
        headers=headers.split(f"From: {section.label}\nSubject: {subject}\n\n".encode())[0],
        separator=None,
        subject=subject,
        sender=addresses.person(section.label),
        date=section.date,
        text=section.text + "\n",
    )


def read(section: Section) -> Discussion | None:
    """None if no robot wrote this."""
    records = relays.parse(mail_of(section), Envelope())
    return replace(records[0], envelope=None) if records else None


def bare(page: Page) -> Discussion | None:
    """A robot's mail of which only the body was saved, and perhaps the subject."""
    return read(Section("", page.body, subject=page.title))
