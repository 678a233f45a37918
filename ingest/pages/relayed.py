"""A robot's mail saved as a page: its subject, a line that names the sender, and its body."""

from dataclasses import replace

from ingest.mail import headers, relays
from ingest.mail.addresses import person
from ingest.mail.mime import Mail
from ingest.pages.layout import Page, Section
from ingest.records import Discussion, Envelope


def mail_of(title: str | None, section: Section) -> Mail:
    fields, _ = headers.split(f"From: {section.label}\nSubject: {title or ''}\n\n".encode())
    return Mail(
        headers=fields,
        separator=None,
        subject=title or "",
        sender=person(section.label),
        date=section.date,
        text=section.text + "\n",
    )


def read(title: str | None, section: Section) -> Discussion | None:
    """None if no robot wrote this."""
    # Where several mails are saved in one file, each one's subject is left at the end of the one before.
    text = section.text.removesuffix(f"\n{title}")
    records = relays.parse(mail_of(title, replace(section, text=text)), Envelope())
    return replace(records[0], envelope=None) if records else None


def bare(page: Page) -> Discussion | None:
    """A robot's mail of which only the body was saved, and perhaps the subject."""
    return read(page.title, Section("", page.preamble))
