"""Calls to one Discourse site, at a pace that its default limits allow."""

import time
from collections import deque
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from ingest import http
from ingest.forges import tokens
from ingest.forges.discourse.parser import ForumTopic, PostStream, TopicPost
from ingest.forges.shapes import Shape, decode, present
from ingest.forges.snapshots import snapshot
from ingest.items import BadInput, Item

T = TypeVar("T")

# Calls allowed in so many seconds: a little under Discourse's defaults of 50 and 200.
_LIMITS = ((45, 10.0), (180, 60.0))
_POSTS_A_CALL = 20
_MUTED = 0
_HIDDEN = (403, 404, 410)


class Hidden(BadInput):
    """Private, deleted or never there."""


class Rejected(BadInput):
    """The site finds fault with the request, as with a page past its limit."""


class Category(Shape):
    id: int
    name: str | None = None
    parent_category_id: int | None = None
    topic_count: int | None = None
    notification_level: int | None = None


class _Categories(Shape):
    categories: list[Category] | None = None
    category: Category | None = None


class Site:
    def __init__(self, client: http.Client, root: str) -> None:
        self._client = client
        self._root = root
        self.url = tokens.without_login(root)
        self._calls: deque[float] = deque(maxlen=max(count for count, _ in _LIMITS))

    def get(self, path: str, shape: type[T], **params: object) -> T:
        self._pace()
        response = self._client.request("GET", self._root + path, params=params)
        if response.status_code in _HIDDEN:
            raise Hidden(f"{http.refusal(response)}: it is private or gone")
        if not response.is_success:
            raise (Rejected if response.status_code == 400 else BadInput)(http.refusal(response))
        if not response.content.lstrip().startswith(b"{"):
            raise BadInput(f"{response.url.host} answered with a page instead of JSON; it may need a login")
        return decode(response.content, shape)

    def location(self, number: int) -> str:
        return f"{self.url}/t/{number}"

    def topic(self, number: int) -> Item:
        """A topic with all its posts, and without the counts of views and likes that change all the time."""
        topic = self.get(f"/t/{number}.json", ForumTopic, include_raw="true")
        if topic.post_stream is None:
            raise BadInput("the answer is not a Discourse topic")
        posts = {post.id: post for post in present(topic.post_stream.posts)}
        if topic.post_stream.stream is None:
            self._add_by_page(number, posts)
        missing = [each for each in topic.post_stream.stream or () if each not in posts]
        for start in range(0, len(missing), _POSTS_A_CALL):
            wanted = {"post_ids[]": missing[start : start + _POSTS_A_CALL]}
            posts |= self._posts(f"/t/{number}/posts.json", **wanted)
        lean = [replace(post, cooked=None if post.raw else post.cooked, link_counts=None) for post in posts.values()]
        topic.post_stream = PostStream(posts=[*lean], stream=topic.post_stream.stream)
        topic.site, topic.category_names = self.url, self.category_names(topic.category_id)
        return snapshot("discourse", topic, self.location(number))

    def category_names(self, number: int | None) -> list[str]:
        """A category's name, then its parent's."""
        category = self._category(number)
        parent = self._category(category.parent_category_id) if category else None
        return present(each.name for each in present([category, parent]))

    def count(self, category: int | None) -> int | None:
        """How many topics a category and its children have, or the whole site."""
        inside = [each for each in self._categories.values() if category in (None, each.id, each.parent_category_id)]
        return sum(each.topic_count or 0 for each in inside) or None

    def muted(self, parent: int | None) -> list[int]:
        """The categories of the site, or the children of one, whose topics a visitor sees only by asking for them."""
        inside = (each for each in self._categories.values() if parent in (None, each.parent_category_id))
        return [each.id for each in inside if each.notification_level == _MUTED]

    def _add_by_page(self, number: int, posts: dict[int | None, TopicPost]) -> None:
        """A topic of thousands of posts comes without their ids. Past its end the last page repeats."""
        page = 2
        with suppress(Hidden):
            while (more := self._posts(f"/t/{number}.json", page=page)).keys() - posts.keys():
                posts |= more
                page += 1

    def _posts(self, path: str, **params: object) -> dict[int | None, TopicPost]:
        stream = self.get(path, ForumTopic, include_raw="true", **params).post_stream
        return {post.id: post for post in present(stream.posts if stream else None)}

    @cached_property
    def _categories(self) -> dict[int, Category]:
        return {each.id: each for each in self._about("/site.json").categories or ()}

    def _category(self, number: int | None) -> Category | None:
        if number is None:
            return None
        # A site with very many categories lists only some.
        if number not in self._categories:
            self._categories[number] = self._about(f"/c/{number}/show.json").category or Category(number)
        return self._categories[number]

    def _about(self, path: str) -> _Categories:
        try:
            return self.get(path, _Categories)
        except Hidden:
            return _Categories()

    def _pace(self) -> None:
        now = time.monotonic()
        waits = [self._calls[-count] + span - now for count, span in _LIMITS if len(self._calls) >= count]
        if (wait := max(waits, default=0)) > 0:
            http.sleep(wait)
        self._calls.append(time.monotonic())
