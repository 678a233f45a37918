"""One discussion: its digest, then the conversation."""

from itertools import groupby

from kb.profiles import connections
from kb.store import names
from kb.web.conversation import turns
from kb.web.pages import Page, Redirect, Visit
from kb.web.pages.templates import render
from kb.web.urls import anchor

PAGE_SIZE = 100


def page(visit: Visit) -> Page | Redirect:
    key = names.discussion(visit.db, visit.name)
    if key != visit.name:
        return Redirect(visit.urls.discussion(key, connections.message(visit.db, visit.name)))
    view = visit.base.show(key)
    conversation = turns(view)
    pages = {anchor(turn.message.ref): index // PAGE_SIZE + 1 for index, turn in enumerate(conversation)}
    last = max(pages.values(), default=1)
    number = pages.get(visit.text("at")) or visit.number("page", 1, last)

    def link(ref: str) -> str:
        """Evidence may lie on another page, or in another discussion."""
        if anchor(ref) not in pages:
            return visit.urls.discussion(ref)
        return f"#{anchor(ref)}" if pages[anchor(ref)] == number else visit.urls.discussion(key, ref)

    shown = conversation[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    body = render(
        "discussion",
        visit.urls,
        view=view,
        boxes=[list(box) for _, box in groupby(shown, key=lambda turn: turn.box)],
        threads={thread.ref: thread for thread in view.threads},
        link=link,
        page=number,
        pages=last,
        connections=connections.connections(visit.db, key),
        similar=visit.base.similar(key, limit=5),
    )
    return Page(view.title or key, body)
