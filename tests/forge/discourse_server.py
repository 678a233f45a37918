"""A stand-in for a Discourse site, with its pinned topics and its pages that never end."""

import re

import pytest

from tests.forge.dumps import at
from tests.servers import Reply, Server

CATEGORIES = [
    {"id": 1, "name": "Birds"},
    {"id": 2, "name": "Waders", "parent_category_id": 1},
    {"id": 3, "name": "Fish"},
]
LIST_PAGE, POSTS_PAGE = 30, 20


def post(topic_id, number, raw="Fine.", **fields):
    return {
        "id": topic_id * 1000 + number,
        "topic_id": topic_id,
        "post_number": number,
        "post_type": 1,
        "username": "odalys" if number == 1 else "brannock",
        "avatar_template": "/user_avatar/forum.example.org/someone/{size}/1.png",
        "created_at": at(topic_id).replace("Z", ".250Z"),
        "raw": raw,
        "cooked": f"<p>{raw}</p>",
    } | fields


def topic(id, posts=None, **fields):
    posts = posts or [post(id, 1)]
    stream = {"posts": posts, "stream": [each["id"] for each in posts]}
    usual = {"title": f"Topic {id}", "category_id": 2, "created_at": at(id), "bumped_at": at(id)}
    return {"id": id, "post_stream": stream} | usual | fields


class Forum:
    def __init__(self):
        self.topics = {}
        self.refusals = {}
        self.muted = set()
        self.last_page = 2000
        self.fetched = []
        self.server = Server(self._answer)

    def add(self, *topics):
        self.topics |= {each["id"]: each for each in topics}

    def _answer(self, call):
        if call.path == "/site.json":
            counts = [each["category_id"] for each in self.topics.values()]
            categories = [
                each
                | {"topic_count": counts.count(each["id"]), "notification_level": int(each["id"] not in self.muted)}
                for each in CATEGORIES
            ]
            return Reply(json={"categories": categories})
        if asked := re.fullmatch(r"(?:/c/.*?(\d+)(?:/l/latest)?|/tag/(\w+)/l/latest|/latest)\.json", call.path):
            if (page := int(call.get("page", 0))) > self.last_page:
                return Reply(400, json={"errors": ["Invalid parameters"]})
            # A category may have a sort order of its own.
            order = "created_at" if asked[1] and call.get("order") != "activity" else "bumped_at"
            return Reply(json={"topic_list": self._list(asked[1] or call.get("category"), asked[2], page, order)})
        if asked := re.fullmatch(r"/t/(\d+)(/posts)?\.json", call.path):
            return self._topic(int(asked[1]), call)
        return Reply(body='<meta name="generator" content="Discourse 3.3">', headers={"Content-Type": "text/html"})

    def _list(self, category, tag, page, order):
        inside = [
            each["id"]
            for each in CATEGORIES
            if category in (None, str(each["id"]), str(each.get("parent_category_id")))
            and (each["id"] not in self.muted or category == str(each["id"]))
        ]
        found = [
            each
            for each in self.topics.values()
            if each["category_id"] in inside and tag in [None, *each.get("tags", ())]
        ]
        found.sort(key=lambda each: (each.get("pinned", False), each[order]), reverse=True)
        topics = [each | {"post_stream": None, "last_posted_at": None} for each in _page(found, page, LIST_PAGE)]
        return {"topics": topics, "more_topics_url": f"/latest?page={page + 1}"}

    def _topic(self, id, call):
        if id not in self.topics or id in self.refusals:
            return Reply(self.refusals.get(id, 404), json={"errors": ["No"]})
        assert call.get("include_raw") == "true"
        stream = self.topics[id]["post_stream"]
        if wanted := call.query.get("post_ids[]"):
            posts = [each for each in stream["posts"] if str(each["id"]) in wanted]
            return Reply(json={"id": id, "post_stream": {"posts": posts}})
        self.fetched.append(id)
        posts = _page(stream["posts"], int(call.get("page", 1)) - 1, POSTS_PAGE)
        return Reply(json=self.topics[id] | {"post_stream": stream | {"posts": posts}, "views": len(self.fetched)})


def _page(values, page, size):
    start = min(page, max(0, len(values) - 1) // size) * size
    return values[start : start + size]


@pytest.fixture
def forum(waits):
    fake = Forum()
    with fake.server:
        yield fake
