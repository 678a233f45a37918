"""`show`."""

from collections.abc import Iterator
from pathlib import Path

import click
from rich.text import Text

from kb.api import KnowledgeBase
from kb.cli.common import console, db_option, json_option, print_json
from kb.cli.digest import digest_lines
from kb.queries.show import DiscussionView, MessageView, RemarkView, ThreadView
from kb.render.text import safe

QUOTE_LINES = 3
HUNK_LINES = 6


@click.command()
@click.argument("key")
@click.option("--digest", "digest_only", is_flag=True, help="Print the digest alone.")
@click.option("--bots", is_flag=True, help="Also print what bots wrote.")
@db_option
@json_option
def show(key: str, digest_only: bool, bots: bool, db: Path, as_json: bool) -> None:
    """Print a discussion: its digest, then the conversation in threads.

    KEY is a key such as llvm/llvm-project#153092, or a former key, a URL, a Message-ID or a bare number.
    """
    with KnowledgeBase(db) as base:
        discussion = base.show(key)
    if as_json:
        print_json(discussion.as_dict())
        return
    lines = [
        *_heading(discussion),
        *digest_lines(discussion),
        *([] if digest_only else _talk(discussion, bots)),
    ]
    for line in lines:
        console().print(line)


def _heading(discussion: DiscussionView) -> Iterator[Text]:
    yield Text(safe(discussion.title or "(no title)"), "bold")
    facts = [
        discussion.key,
        discussion.kind.replace("_", " ") + (" (draft)" if discussion.draft else ""),
        discussion.author and f"by {discussion.author}",
        discussion.created_at and discussion.created_at[:10],
        ", ".join(discussion.topics),
    ]
    yield Text(safe(" · ".join(filter(None, facts))))
    if discussion.url:
        yield Text(safe(discussion.url), "dim")


def _talk(discussion: DiscussionView, bots: bool) -> Iterator[Text]:
    """Messages in order, except that an inline thread is printed whole where it starts."""
    messages = {message.ref: message for message in discussion.messages}
    threads = {thread.ref: thread for thread in discussion.threads}
    for message in discussion.messages:
        if message.kind != "inline":
            if (bots or message.role != "bot") and (message.text or message.action or message.diff):
                yield from _message(message, threads, "")
        elif thread := threads.get(message.ref):
            shown = [messages[ref] for ref in thread.messages if bots or messages[ref].role != "bot"]
            if shown:
                yield Text()
                yield from _place(thread, "")
            for reply in shown:
                yield from _message(reply, {}, "    ")


def _message(message: MessageView, threads: dict[str, ThreadView], indent: str) -> Iterator[Text]:
    facts = [message.role, message.created_at and message.created_at[:10], message.action]
    facts += [message.stance if message.stance != "none" else None, message.diff and message.subject]
    yield Text()
    yield Text.assemble(
        indent,
        (safe(message.author or "unknown"), "bold"),
        (safe(" · ".join(["", *filter(None, facts)])), "dim"),
    )
    for index, remark in enumerate(message.remarks):
        if index:
            yield Text()
        yield from _remark(remark, threads.get(remark.ref), indent + "  ")


def _remark(remark: RemarkView, starts: ThreadView | None, indent: str) -> Iterator[Text]:
    if starts:
        yield from _place(starts, indent)
    if not (starts and starts.hunk):
        for line in safe(remark.quote).splitlines()[-QUOTE_LINES:]:
            yield Text(f"{indent}> {line[:200]}", "dim")
    for line in safe(remark.text).splitlines():
        yield Text(indent + line if line else "")


def _place(thread: ThreadView, indent: str) -> Iterator[Text]:
    file = f"{thread.path}:{thread.line}" if thread.path and thread.line else thread.path
    where = " ".join(filter(None, [file, thread.function and f"in {thread.function}"]))
    yield Text.assemble(indent, (safe(where and f"{where} "), "cyan"), (f"[{thread.outcome}]", "yellow"))
    for line in safe(thread.hunk).splitlines()[-HUNK_LINES:]:
        yield Text(f"{indent}| {line}", {"+": "green", "-": "red"}.get(line[:1], "dim"))
