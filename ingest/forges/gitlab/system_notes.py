"""What GitLab's own notes report. Their wording has drifted, so each pattern has the older forms too."""

import re

from ingest.records import Action

_ACTIONS: dict[Action, str] = {
    "approved": r"approved this merge request",
    "dismissed": r"unapproved this merge request",
    "changes_requested": r"requested changes",
    "pushed": r"added \d++ (?:new )?commits?",
    "draft": r"marked (?:this merge request )?as (?:a )?\*\*(?:draft|work in progress)",
    "ready": r"marked this merge request as \*\*ready|unmarked (?:this merge request )?as a \*\*work in progress",
    "closed": r"(?:status changed to )?closed\b",
    "reopened": r"(?:status changed to )?reopened\b",
    "merged": r"(?:status changed to )?merged\b",
}
_ACTION = [(action, re.compile(pattern, re.IGNORECASE)) for action, pattern in _ACTIONS.items()]
LINE_CHANGED = re.compile(r"changed this (?:line|file) in \[?version \d++ of the diff")
DUPLICATE_OF = re.compile(r"marked this (?:issue|item) as a duplicate of (\S++)")


def action(body: str | None) -> Action | None:
    return next((action for action, pattern in _ACTION if pattern.match(body or "")), None)


def is_used(body: str | None) -> bool:
    """Whether the note adds anything to a record."""
    return bool(action(body) or LINE_CHANGED.match(body or "") or DUPLICATE_OF.match(body or ""))
