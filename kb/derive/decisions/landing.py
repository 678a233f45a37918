"""Whether a change landed, and whether its own discussion says that it was backed out."""

from kb.derive import quoting
from kb.derive.decisions import closing, cues
from kb.derive.findings import Finding, from_stance, shown_by
from kb.derive.history import History, Post
from kb.derive.verdicts import WEAK

_NOTICE = 600


def find(history: History) -> Finding | None:
    """`merged` or `reverted`, if the discussion shows either."""
    merged = _recorded(history) or _told(history)
    if merged:
        return _undone(history, merged) or merged
    # What is backed out after it was closed had been merged, though no input said so.
    return _undone(history, Finding("closed", decided_at=history.closed_at)) if history.state == "closed" else None


def backed_out(post: Post) -> str | None:
    """The sentence in which a message says that the change was reverted."""
    text = post.said.text
    # In an inline comment "reverted" is about the line.
    if post.said.kind == "inline" or not any(word in text for word in ("evert", "acked out", "olled back")):
        return None
    sentence = quoting.find(cues.BACKED_OUT, text)
    return None if sentence is None or cues.PARTLY.search(sentence) else sentence


def _after_landing(history: History, merged: Finding) -> list[Post]:
    """The messages written since the change landed."""
    refs = [post.ref for post in history.posts]
    if merged.evidence_ref in refs:
        return history.posts[refs.index(merged.evidence_ref) + 1 :]
    return [post for post in history.posts if merged.decided_at and (post.created_at or "") > merged.decided_at]


def _recorded(history: History) -> Finding | None:
    event = next((post for post in history.posts if post.said.action == "merged"), None)
    if event or history.state == "merged":
        return Finding(
            "merged",
            history.closed_by or (event and event.author),
            (event and event.created_at) or history.closed_at,
            "platform",
            event and event.ref,
        )
    if history.state == "open":
        return None
    told = _by_robot(history)
    labels = {label.lower() for label in history.labels}
    if cues.MERGED_TITLE.match(history.title or "") or (history.state and labels & cues.MERGED_LABELS):
        return told or Finding("merged", history.closed_by, history.closed_at, "platform")
    return told


def _by_robot(history: History) -> Finding | None:
    """Merge queues close a pull request and say so in a comment; trackers do the same on lists."""
    for post in history.posts:
        notice = post.said.text[:_NOTICE] if post.said.role == "bot" else ""
        sentence = cues.ROBOT_MERGED.search(notice) and quoting.find(cues.ROBOT_MERGED, notice)
        if sentence and not cues.UNREAL.search(sentence):
            return shown_by("merged", post, sentence, "platform")
    return None


def _told(history: History) -> Finding | None:
    if history.state == "open" or history.kind == "thread":
        return None
    for post in closing.last_words(history) if history.state else history.posts:
        if post.said.kind in ("inline", "description") or post.said.role == "bot" or history.proposes(post):
            continue
        applied = post.verdict.label == "applied" and post.verdict.strength > WEAK
        if history.is_mailed:
            if applied:
                return from_stance("merged", post)
            continue
        sentence = quoting.find(cues.MERGED, post.said.text) or (post.verdict.evidence if applied else None)
        # "Merged into #12" tells of a successor.
        if sentence and not history.names_in(sentence) and not cues.PRIVATE_TREE.search(sentence):
            return shown_by("merged", post, sentence)
    return None


def _undone(history: History, merged: Finding) -> Finding | None:
    undone = None
    for post in _after_landing(history, merged):
        text = post.said.text
        if post.said.action == "reverted":
            undone = shown_by("reverted", post, quoting.revert_reason(text), "platform")
        elif sentence := backed_out(post) or _dropped(history, post, merged):
            undone = undone or shown_by("reverted", post, quoting.with_reason(sentence, text))
        elif post.said.action == "merged" or (history.is_mailed and post.verdict.label == "applied"):
            undone = None
    return undone


def _dropped(history: History, post: Post, merged: Finding) -> str | None:
    """A maintainer who has applied a mailed patch takes it out again by dropping it."""
    if history.is_mailed and post.author == merged.decided_by and len(history.patches) <= 1:
        sentence = quoting.find(cues.DROPPED_FROM_TREE, post.said.text)
        return sentence if sentence and not cues.UNREAL.search(sentence) else None
    return None
