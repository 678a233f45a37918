"""A discussion's messages as text, in the order in which they are best read."""

from collections.abc import Iterator

from kb.model import DISOWNED, INSIDERS
from kb.queries.results import DiscussionView, MessageView, ThreadView
from kb.render.text import Line, clip, day, facts, place

_QUOTE_LINES = 3
_HUNK_LINES = 6
_BRIEF = 800


def blocks(view: DiscussionView, *, bots: bool = False, brief: bool = False) -> list[list[Line]]:
    """The lines of each message in order of time, except that an inline thread is whole where it starts.

    `brief` leaves out code and quoted text, shortens each message to a line in quotation marks, and adds its link.
    """
    messages = {message.ref: message for message in view.messages if _is_shown(message, bots)}
    threads = {thread.ref: thread for thread in view.threads}
    in_series = sum(message.diff is not None for message in view.messages) > 1
    found = []
    for message in view.messages:
        if message.kind != "inline":
            if message.ref in messages:
                found.append(list(_message(message, threads, in_series, brief)))
        elif thread := threads.get(message.ref):
            for index, reply in enumerate(messages[ref] for ref in thread.messages if ref in messages):
                lines = _message(reply, {}, False, brief)
                found.append(
                    [*([] if index else _place(thread, "", brief)), *_indented(lines, "" if brief else "    ")]
                )
    return found


def _is_shown(message: MessageView, bots: bool) -> bool:
    return (bots or message.role != "bot") and bool(message.text or message.action or message.diff or message.votes)


def _message(message: MessageView, threads: dict[str, ThreadView], in_series: bool, brief: bool) -> Iterator[Line]:
    about = facts(
        message.author or "unknown",
        message.role,
        message.association if message.association in INSIDERS else None,
        day(message.created_at),
        message.action,
        message.stance if message.stance != "none" else None,
        *(f"{label}{value:+}" for label, value in message.votes.items()),
        message.diff and message.subject,
        message.in_reply_to and f"in reply to {message.in_reply_to}" if message.kind != "inline" else None,
        message.on_patch and f'on "{message.on_patch}"' if in_series else None,
        message.hidden and f"hidden as {message.hidden.replace('_', ' ')}",
    )
    yield Line(f"- {about} {clip(message.url)}".rstrip() if brief else about, "bold")
    if message.hidden in DISOWNED:
        return
    if brief:
        if message.text:
            yield Line(f'  "{clip(message.text, _BRIEF)}"')
        return
    for index, remark in enumerate(message.remarks):
        if index:
            yield Line("")
        thread = threads.get(remark.ref)
        if thread:
            yield from _place(thread, "  ", brief)
        if not (thread and thread.hunk):
            yield from (Line(f"  > {line[:200]}", "dim") for line in (remark.quote or "").splitlines()[-_QUOTE_LINES:])
        yield from _indented(map(Line, remark.text.splitlines()), "  ")


def _place(thread: ThreadView, indent: str, brief: bool) -> Iterator[Line]:
    marks = [thread.outcome if thread.outcome != "unknown" else None, "outdated" if thread.outdated else None]
    marks.append("old side" if thread.side == "old" else None)
    where = place(thread.path, thread.line, thread.function) if thread.path else thread.function
    if text := " ".join(filter(None, [where, *(mark and f"[{mark}]" for mark in marks)])):
        yield Line(indent + text, "cyan")
    for line in [] if brief else (thread.hunk or "").splitlines()[-_HUNK_LINES:]:
        yield Line(f"{indent}| {line}", {"+": "green", "-": "red"}.get(line[:1], "dim"))


def _indented(lines: Iterator[Line], indent: str) -> Iterator[Line]:
    return (Line(line.text and indent + line.text, line.style) for line in lines)
