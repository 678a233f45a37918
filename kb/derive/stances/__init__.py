"""The stance of a message towards the change under review."""

import re

from kb.derive import sentences
from kb.derive.verdicts import FIRM, PLAIN, Said, Verdict

__all__ = ["Said", "Verdict", "judge"]

_ACTIONS = {"approved": "approve", "changes_requested": "changes"}
_CUES = (
    ("reject", re.compile(r"\bNAC?K\b")),
    ("concept", re.compile(r"\b(?:concept|approach) ack\b", re.I)),
    ("approve", re.compile(r"^(?:Reviewed|Acked)-by:|\bLGTM\b|ACK\b|fine landing")),
    ("applied", re.compile(r"^(?:Applied|Pulled|Merged)\b")),
    ("changes", re.compile(r"\b(?:please|needs? (?:a )?rebase)\b", re.I)),
)


def judge(said: Said) -> Verdict:
    """The writer's stance, with the sentence that shows it."""
    if said.action in _ACTIONS:
        return Verdict(_ACTIONS[said.action], "platform", strength=FIRM)
    if said.role == "reviewer":
        found = sentences.split(said.text)
        for label, cue in _CUES:
            for sentence in filter(cue.search, found):
                return Verdict(label, "prose", sentence, strength=PLAIN)
    return Verdict("none")
