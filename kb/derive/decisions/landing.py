"""Whether a change landed, and whether its own discussion says that it was backed out."""

import re

from kb.derive.decisions import applied, last_words, wording
from kb.derive.findings import shown_by
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import Finding
from kb.text import quoting

_NOTICE = 600
_HINT = re.compile(r"erge|anded|ommitted|ushed|picked|ackported|pplied")
_MERGED_TITLE = re.compile(r"\[merged by \w+\]", re.I)
_MERGED_LABELS = frozenset({"merged", "integrated", "merged-by-bors", "landed"})


def find(timeline: Timeline) -> Finding | None:
    """`merged` or `reverted`, if the discussion shows either."""
    merged = _recorded(timeline) or _told(timeline)
    if merged:
        return _undone(timeline, merged) or merged
    # What is backed out after it was closed had been merged, though no input said so.
    return _undone(timeline, Finding("closed", decided_at=timeline.closed_at)) if timeline.state == "closed" else None


def backed_out(timeline: Timeline, message: TimelineMessage) -> str | None:
    """The sentence in which a message says that the change was reverted."""
    text = message.text
    # In an inline comment "reverted" is about the line.
    if message.kind == "inline" or not any(word in text for word in ("evert", "acked out", "olled back")):
        return None
    sentence = wording.find(timeline, text, "backed-out")
    return None if sentence is None or sentence.has("partly", "private-tree") else sentence.text


def _after_landing(timeline: Timeline, merged: Finding) -> list[TimelineMessage]:
    """The messages written since the change landed."""
    refs = [message.ref for message in timeline.messages]
    if merged.evidence_ref in refs:
        return timeline.messages[refs.index(merged.evidence_ref) + 1 :]
    return [
        message for message in timeline.messages if merged.decided_at and (message.created_at or "") > merged.decided_at
    ]


def _recorded(timeline: Timeline) -> Finding | None:
    event = next((message for message in timeline.messages if message.action == "merged"), None)
    if event or timeline.state == "merged":
        return Finding(
            "merged",
            timeline.closed_by or (event.author if event else None),
            (event.created_at if event else None) or timeline.closed_at,
            "platform",
            event.ref if event else None,
        )
    if timeline.state == "open":
        return None
    told = _by_robot(timeline)
    labels = {label.lower() for label in timeline.labels}
    if _MERGED_TITLE.match(timeline.title or "") or (timeline.state and labels & _MERGED_LABELS):
        return told or Finding("merged", timeline.closed_by, timeline.closed_at, "platform")
    return told


def _by_robot(timeline: Timeline) -> Finding | None:
    """`merged`, if a merge queue says so in a comment, or a tracker on a list."""
    for message in timeline.messages:
        notice = message.text[:_NOTICE] if message.role == "bot" else ""
        if any(hint in notice for hint in ("erged", "applied", "ushed as")):
            sentence = wording.find(timeline, notice, "robot-merged")
            if sentence and not sentence.has("unreal"):
                return shown_by("merged", message, sentence.text, "platform")
    return None


def _told(timeline: Timeline) -> Finding | None:
    if timeline.state in ("open", "abandoned") or timeline.kind == "thread":
        return None
    if timeline.is_mailed:
        return _applied(timeline)
    for message in last_words.of(timeline) if timeline.state else timeline.messages:
        if message.kind in ("inline", "description") or message.role == "bot" or timeline.proposes(message):
            continue
        report = applied.report_in(timeline, message)
        for sentence in wording.read(timeline, message.text) if report or _HINT.search(message.text) else ():
            cue = sentence.cue("merged")
            # "Merged into #12" tells of a successor.
            is_elsewhere = sentence.references or sentence.has("private-tree")
            is_told = (cue and sentence.is_real(cue)) or sentence.parsed.opens_with("merged-alone")
            if (is_told or (report and sentence.text == report.sentence)) and not is_elsewhere:
                return shown_by("merged", message, sentence.text)
    return None


def _applied(timeline: Timeline) -> Finding | None:
    """The report by which most of a posting's patches had been applied."""
    reports = list(applied.reports(timeline).values())
    if not timeline.patches:
        reports = list(filter(None, (applied.report_in(timeline, message) for message in timeline.messages)))
    needed = len(timeline.patches) if reports and applied.is_series(timeline) else 1
    if not applied.is_most(len(reports), needed):
        return None
    message, sentence, _ = sorted(reports, key=lambda report: report.message.position)[needed // 2]
    return shown_by("merged", message, sentence and quoting.cut(sentence))


def _undone(timeline: Timeline, merged: Finding) -> Finding | None:
    undone = None
    for message in _after_landing(timeline, merged):
        text = message.text
        if message.action == "reverted":
            undone = shown_by("reverted", message, quoting.revert_reason(text), "platform")
        elif sentence := backed_out(timeline, message) or _dropped(timeline, message, merged):
            undone = undone or shown_by("reverted", message, quoting.with_reason(sentence, text))
        elif message.action == "merged" or (timeline.is_mailed and applied.report_in(timeline, message)):
            undone = None
    return undone


def _dropped(timeline: Timeline, message: TimelineMessage, merged: Finding) -> str | None:
    """The sentence in which the maintainer who applied a mailed patch drops it again."""
    if timeline.is_mailed and message.author == merged.decided_by and len(timeline.patches) <= 1:
        sentence = wording.find(timeline, message.text, "dropped")
        return sentence.text if sentence and not sentence.has("unreal") else None
    return None
