"""Mail from robots, turned back into the review that it reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ingest.records import Discussion, Envelope

if TYPE_CHECKING:
    from ingest.mail.mime import Mail


def parse(mail: Mail, envelope: Envelope) -> list[Discussion] | None:
    """The records in a robot's mail; None if a person wrote it."""
    return None
