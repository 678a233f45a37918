"""What pipermail does to the mail that it archives."""

import re

from ingest.mail.addresses import AT
from ingest.mail.mime import Mail
from ingest.mail.subjects import Subject

_SENDER = re.compile(rf"\S++{AT}\S++(?: \(.*\))?")


def archived(mail: Mail) -> bool:
    return bool(_SENDER.fullmatch(mail.headers.get("From")))


def hides_reply(mail: Mail, subject: Subject) -> bool:
    """Whether a mail from pipermail is a reply.

    Pipermail drops "Re:". A mail with a parent is then a reply, unless it is a patch of a series.
    """
    if not archived(mail):
        return False
    return not subject.is_patch or "\n>" in mail.text or not (subject.part == 0 or "\n+++ " in mail.text)
