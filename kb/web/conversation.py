"""The order in which a discussion's messages are read, and how they are grouped."""

from collections import defaultdict
from dataclasses import dataclass

from kb.queries.results import DiscussionView, MessageView, ThreadView

DEEPEST = 4
PAGE_SIZE = 80
_ANCESTORS_ASKED = 8
_QUOTE_END = 80


@dataclass(frozen=True)
class PlacedMessage:
    """A message, with its box and its depth on the page."""

    message: MessageView
    # The ref of the first message of its box. An inline thread shares one box.
    box: str
    depth: int
    # The inline thread that it belongs to.
    thread: ThreadView | None


class QuotedMessages:
    """Finds whose words a reply quotes."""

    def __init__(self, view: DiscussionView) -> None:
        self._messages = {message.ref: message for message in view.messages}

    def source(self, reply: MessageView, quote: str) -> MessageView | None:
        """Return the nearest message above `reply` whose own words or patch hold the end of `quote`."""
        wanted = _letters(quote)[-_QUOTE_END:]
        message: MessageView | None = reply
        for _ in range(_ANCESTORS_ASKED if wanted else 0):
            message = self._messages.get(message.parent or "") if message else None
            if message and (wanted in _letters(message.text) or wanted in _letters(message.diff or "")):
                return message
        return None


def _letters(text: str) -> str:
    """The text without the spaces and marks that quoting changes."""
    return "".join(text.replace(">", "").split())


def pages(view: DiscussionView) -> list[list[PlacedMessage]]:
    """The messages of each page, of which there is at least one. A page ends with a box, unless that is a page long."""
    found: list[list[PlacedMessage]] = [[]]
    for turn in _turns(view):
        if len(found[-1]) >= PAGE_SIZE * (2 if found[-1] and found[-1][-1].box == turn.box else 1):
            found.append([])
        found[-1].append(turn)
    return found


def _turns(view: DiscussionView) -> list[PlacedMessage]:
    """The messages in order of time, but with every inline reply and every mail under what it answers."""
    threads = {ref: thread for thread in reversed(view.threads) for ref in thread.messages}
    shown = [message for message in view.messages if not _is_blank(message)]
    replies: dict[str | None, list[MessageView]] = defaultdict(list)
    known = {message.ref for message in shown}
    for message in shown:
        replies[_above(message, threads.get(message.ref), known)].append(message)

    ordered: list[PlacedMessage] = []
    stack: list[tuple[MessageView, PlacedMessage | None]] = [(message, None) for message in reversed(replies[None])]
    while stack:
        message, above = stack.pop()
        turn = _turn(message, above, threads, replies)
        ordered.append(turn)
        stack += [(reply, turn) for reply in reversed(replies[message.ref])]
    # Mails that answer each other in a loop hang under nothing.
    reached = {turn.message.ref for turn in ordered}
    return ordered + [PlacedMessage(message, message.ref, 0, None) for message in shown if message.ref not in reached]


def _is_blank(message: MessageView) -> bool:
    """Whether it is an empty review, such as a forge wraps each batch of inline comments in."""
    return message.kind == "review" and not (message.body.strip() or message.action or message.votes)


def _above(message: MessageView, thread: ThreadView | None, known: set[str]) -> str | None:
    if message.kind == "inline" and thread:
        return None if thread.messages[0] == message.ref else thread.messages[0]
    if message.kind in ("inline", "mail", "recovered") and message.parent in known:
        return message.parent
    return None


def _turn(
    message: MessageView,
    above: PlacedMessage | None,
    threads: dict[str, ThreadView],
    replies: dict[str | None, list[MessageView]],
) -> PlacedMessage:
    if above is None:
        return PlacedMessage(message, message.ref, 0, threads.get(message.ref) if message.kind == "inline" else None)
    if message.kind == "inline":
        return PlacedMessage(message, above.box, above.depth, above.thread)
    # A plain back and forth stays at one depth, or it would walk off the page.
    deeper = above.depth == 0 or len(replies[above.message.ref]) > 1 or above.message.diff is not None
    return PlacedMessage(message, message.ref, min(above.depth + deeper, DEEPEST), None)
