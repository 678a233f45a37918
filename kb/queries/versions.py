"""The versions of a proposal, and where one of them stands among the others."""

import sqlite3
from typing import NamedTuple

from kb.model import LANDED, MAILED_KINDS

_STATES = {
    "merged": "landed",
    "reverted": "landed, and was reverted",
    "undecided": "is undecided",
    "approved": "is approved",
    "changes_requested": "has changes requested",
}


class Version(NamedTuple):
    """One discussion of a proposal. `landed` counts those of its `patches` that are rows of `landed_patches`."""

    key: str
    kind: str
    version: int | None
    decision: str
    is_proposal: bool
    patches: int
    landed: int


def versions(db: sqlite3.Connection, key: str) -> list[Version]:
    """The versions of the proposal that a stored discussion belongs to, first to last."""
    rows = db.execute(
        """SELECT d.key, d.kind, d.version, d.decision, d.key = coalesce(p.proposal, d.key),
                  (SELECT count(DISTINCT subject) FROM commits WHERE discussion = d.key),
                  (SELECT count(DISTINCT subject) FROM landed_patches WHERE discussion = d.key)
           FROM discussions d LEFT JOIN proposals p ON p.discussion = d.key
           WHERE d.key IN (SELECT ?1 UNION SELECT discussion FROM proposals
                           WHERE proposal = (SELECT proposal FROM proposals WHERE discussion = ?1))
           ORDER BY p.position""",
        [key],
    )
    return list(map(Version._make, rows))


def label(key: str, kind: str, version: int | None, beside: str) -> str:
    """What people call a discussion when they speak of `beside`: `v3` or `RFC` on a list, else its shortest key."""
    if kind == "rfc":
        return f"RFC v{version}" if version else "RFC"
    if kind in MAILED_KINDS:
        return "thread" if kind == "thread" else f"v{version or 1}"
    repository = key.rstrip("0123456789")
    return key[len(repository) - 1 :] if repository[-1:] in "#!" and beside.startswith(repository) else key


def summary(found: list[Version], key: str) -> str | None:
    """Such as "version 3 of 16; landed as v16". None for the only version, unless just a part of it landed."""
    if len(found) == 1:
        return _part(found[0])
    position = [each.key for each in found].index(key)
    numbers = _numbers(found)
    return f"version {numbers[position]} of {numbers[-1]}; {ending(found, key)}"


def _numbers(found: list[Version]) -> list[int]:
    numbers = [each.version or 1 for each in found]
    # The authors' own numbers are kept where they rise, though a version is missing or was sent twice.
    if numbers[-1] == 1 or numbers != sorted(numbers) or any(each.kind not in MAILED_KINDS for each in found):
        return list(range(1, len(found) + 1))
    return numbers


def ending(found: list[Version], key: str) -> str:
    """How the proposal stands, as seen from the discussion `key`."""
    last = next((each for each in found if each.is_proposal), found[-1])
    name = label(last.key, last.kind, last.version, key)
    number = _numbers(found)[found.index(last)]
    # A later posting without a number, or with a low one, would be taken for an earlier version.
    if last.kind == "patch" and number > (last.version or 1):
        name = f"version {number}"
    state = _STATES.get(last.decision, f"was {last.decision}")
    if last.key == key:
        words = f"this one {state}" if len(found) > 1 else last.decision.replace("_", " ")
    elif last.decision in LANDED:
        words = f"landed as {name}" + (", and was reverted" if last.decision == "reverted" else "")
    else:
        words = f"{name} {state}"
    return f"{words} ({part})" if (part := _part(last)) else words


def _part(version: Version) -> str | None:
    is_partial = 0 < version.landed < version.patches
    return f"{version.landed} of {version.patches} patches known to have landed" if is_partial else None
