"""Whether a change landed, and whether its own discussion says that it was backed out."""

from kb.derive.decisions import applied, closing, cues
from kb.derive.findings import from_stance, shown_by
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import Finding
from kb.text import quoting

_NOTICE = 600


def find(timeline: Timeline) -> Finding | None:
    """`merged` or `reverted`, if the discussion shows either."""
    merged = _recorded(timeline) or _told(timeline)
    if merged:
        return _undone(timeline, merged) or merged
    # What is backed out after it was closed had been merged, though no input said so.
    return _undone(timeline, Finding("closed", decided_at=timeline.closed_at)) if timeline.state == "closed" else None


def backed_out(message: TimelineMessage) -> str | None:
    """The sentence in which a message says that the change was reverted."""
    text = message.text
    # In an inline comment "reverted" is about the line.
    if message.kind == "inline" or not any(word in text for word in ("evert", "acked out", "olled back")):
        return None
    sentence = quoting.find(cues.BACKED_OUT, text)
    return None if sentence is None or cues.PARTLY.search(sentence) else sentence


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
            timeline.closed_by or (event and event.author),
            (event and event.created_at) or timeline.closed_at,
            "platform",
            event and event.ref,
        )
    if timeline.state == "open":
        return None
    told = _by_robot(timeline)
    labels = {label.lower() for label in timeline.labels}
    if cues.MERGED_TITLE.match(timeline.title or "") or (timeline.state and labels & cues.MERGED_LABELS):
        return told or Finding("merged", timeline.closed_by, timeline.closed_at, "platform")
    return told


def _by_robot(timeline: Timeline) -> Finding | None:
    """Merge queues close a pull request and say so in a comment; trackers do the same on lists."""
    for message in timeline.messages:
        notice = message.text[:_NOTICE] if message.role == "bot" else ""
        sentence = cues.ROBOT_MERGED.search(notice) and quoting.find(cues.ROBOT_MERGED, notice)
        if sentence and not cues.UNREAL.search(sentence):
            return shown_by("merged", message, sentence, "platform")
    return None


def _told(timeline: Timeline) -> Finding | None:
    if timeline.state == "open" or timeline.kind == "thread":
        return None
    if timeline.is_mailed:
        return _applied(timeline)
    for message in closing.last_words(timeline) if timeline.state else timeline.messages:
        if message.kind in ("inline", "description") or message.role == "bot" or timeline.proposes(message):
            continue
        sentence = quoting.find(cues.MERGED, message.text) or (
            message.verdict.evidence if applied.is_report(timeline, message) else None
        )
        # "Merged into #12" tells of a successor.
        if sentence and not timeline.names_in(sentence) and not cues.PRIVATE_TREE.search(sentence):
            return shown_by("merged", message, sentence)
    return None


def _applied(timeline: Timeline) -> Finding | None:
    """The report by which most of a posting's patches had been applied."""
    reports = [report.message for report in applied.reports(timeline).values()]
    if not timeline.patches:
        reports = [message for message in timeline.messages if applied.is_report(timeline, message)][:1]
    if not applied.is_most(len(reports), len(timeline.patches)):
        return None
    return from_stance("merged", sorted(reports, key=lambda message: message.position)[len(timeline.patches) // 2])


def _undone(timeline: Timeline, merged: Finding) -> Finding | None:
    undone = None
    for message in _after_landing(timeline, merged):
        text = message.text
        if message.action == "reverted":
            undone = shown_by("reverted", message, quoting.revert_reason(text), "platform")
        elif sentence := backed_out(message) or _dropped(timeline, message, merged):
            undone = undone or shown_by("reverted", message, quoting.with_reason(sentence, text))
        elif message.action == "merged" or (timeline.is_mailed and message.verdict.label == "applied"):
            undone = None
    return undone


def _dropped(timeline: Timeline, message: TimelineMessage, merged: Finding) -> str | None:
    """A maintainer who has applied a mailed patch takes it out again by dropping it."""
    if timeline.is_mailed and message.author == merged.decided_by and len(timeline.patches) <= 1:
        sentence = quoting.find(cues.DROPPED_FROM_TREE, message.text)
        return sentence if sentence and not cues.UNREAL.search(sentence) else None
    return None
