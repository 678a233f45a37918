"""Mail from robots, turned back into the review that it reports.

Each robot has a module whose `parse(mail)` gives one record, or None, quickly, for other mail.
"""

from msgspec.structs import replace

from ingest.mail.mime import Mail
from ingest.mail.relays import commits, gitbox, github, llvm, phabricator, skara
from ingest.mail.relays.damage import without_trailing_spaces
from ingest.mail.relays.replies import adopt
from ingest.records import Discussion, Envelope

__all__ = ["adopt", "parse"]

_ROBOTS = (github.parse, llvm.parse, phabricator.parse, gitbox.parse, skara.parse, commits.parse)


def parse(mail: Mail, envelope: Envelope) -> Discussion | None:
    """The record of a robot's mail; None if a person wrote it."""
    # Where an editor has padded the lines, the first shows it: other mail is spared the search.
    if mail.text[:500].lstrip().partition("\n")[0].endswith(" "):
        mail = replace(mail, text=without_trailing_spaces(mail.text))
    for robot in _ROBOTS:
        if record := robot(mail):
            # "[2/3]" on a commit mail, or "[v2]" on Skara's, does not make a patch series.
            alone = replace(envelope, version=None, part=None, parts=None)
            return _threaded(replace(record, envelope=alone), envelope.message_id)
    return None


def _threaded(record: Discussion, message_id: str | None) -> Discussion:
    """A commit that names no review is known by its mail, so that replies to it find it."""
    if record.kind != "patch":
        return record
    return replace(record, key=message_id, messages=(replace(record.messages[0], ref=message_id),))
