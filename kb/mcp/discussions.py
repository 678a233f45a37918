"""The tools that show discussions. Their docstrings are what an assistant reads."""

from kb.api import KnowledgeBase
from kb.mcp import answers
from kb.mcp.arguments import Limit, Offset
from kb.render import conversation, digest, history, triage
from kb.render.text import Line

_MESSAGES_A_PAGE = 10


class DiscussionTools:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base

    def history(self, key: str) -> str:
        """Every version and attempt of a proposal, oldest first: objections, what changed, what landed, any revert.

        Give the key of any of them, or words to search for.
        """
        return answers.bounded(line.text for line in history.lines(self._base.history(key), links=True))

    def show(self, key: str, page: Offset = 0) -> str:
        """One discussion, by key (owner/repo#12), URL, Message-ID or commit.

        Page 0 is its digest: proposal, decision, reviewers, declined and open points. Later pages are its messages.
        """
        view = self._base.show(key)
        blocks = conversation.blocks(view, brief=True)
        pages = -(-len(blocks) // _MESSAGES_A_PAGE)
        if page == 0:
            more = f"{len(blocks)} messages; page=1 to page={pages} give them." if pages else "It has no messages."
            return answers.bounded((line.text for line in digest.lines(view, links=True)), [more])
        lines = [*digest.heading(view), Line(f"Page {page} of {pages}.")]
        for block in blocks[(page - 1) * _MESSAGES_A_PAGE : page * _MESSAGES_A_PAGE]:
            lines += block
        return answers.bounded(line.text for line in lines)

    def triage(
        self, reviewer: str | None = None, author: str | None = None, project: str | None = None, limit: Limit = 4
    ) -> str:
        """The open proposals by whose turn it is, and promised follow-ups: at most `limit` in each group.

        `reviewer` or `author` gives one person's queue.
        """
        found = self._base.triage(reviewer=reviewer, author=author, project=project)
        return answers.bounded(line.text for line in triage.lines(found, limit))
