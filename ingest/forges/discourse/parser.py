"""A Discourse topic from its JSON: the whole topic, a further page of its posts, or one post."""

import re
from collections import Counter
from collections.abc import Iterator

from ingest.forges import building
from ingest.forges.accounts import person
from ingest.forges.discourse import cooked
from ingest.forges.shapes import Fields, Shape, clean, decode, one_line, page_key, present, small
from ingest.items import BadInput
from ingest.records import Discussion, Message, Person
from ingest.text import markdown, times

# Other posts are notes such as "closed this topic", and whispers among staff.
_PUBLIC_TYPES = (None, 1, 2)
_RFC = re.compile(r"\bRFC\b|\brequest for comments?\b|^\W*+(?:pre-?rfc|proposal|pitch)\W", re.IGNORECASE)
_AVATAR_HOST = re.compile(r"/user_avatar/([\w.-]++)/|//([\w.-]++)/letter_avatar")
_LINK_HOST = re.compile(r"https?://([\w.:-]++)/t/")
_NO_CATEGORY = "uncategorized"


class PostLink(Shape):
    url: str | None = None
    internal: bool | None = None


class TopicPost(Shape):
    id: int | None = None
    topic_id: int | None = None
    topic_slug: str | None = None
    post_number: int | None = None
    post_type: int | None = None
    reply_to_post_number: int | None = None
    username: str | None = None
    name: str | None = None
    user_id: int | None = None
    avatar_template: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    deleted_at: str | None = None
    user_deleted: bool | None = None
    hidden: bool | None = None
    raw: str | None = None
    cooked: str | None = None
    link_counts: list[PostLink | None] | None = None


class PostStream(Shape):
    posts: list[TopicPost | None] | None = None
    stream: list[int] | None = None


class Tag(Shape):
    name: str | None = None


class ForumTopic(Shape):
    id: int | None = None
    slug: str | None = None
    title: str | None = None
    created_at: str | None = None
    last_posted_at: str | None = None
    category_id: int | None = None
    tags: list[Tag | str | None] | None = None
    post_stream: PostStream | None = None
    # Discourse's answer names neither the site nor the category; whoever fetches it may add them.
    site: str | None = None
    category_names: list[str] | None = None


def parse(data: bytes) -> list[Discussion]:
    is_topic = "post_stream" in decode(data, Fields)
    topic = (
        decode(data, ForumTopic) if is_topic else ForumTopic(post_stream=PostStream(posts=[decode(data, TopicPost)]))
    )
    stream = topic.post_stream or PostStream()
    posts = sorted(present(stream.posts), key=lambda post: post.post_number or 0)
    number = topic.id or next((post.topic_id for post in posts if post.topic_id), None)
    if number is None:
        raise BadInput("a Discourse topic without its id")
    site = (one_line(topic.site) or _site(posts) or "").rstrip("/")
    host = site.partition("://")[2].partition("/")[0].lower().removeprefix("www.") or None
    slug = topic.slug or next((post.topic_slug for post in posts), None)
    key = f"{host}/t/{number}" if host else page_key((number, slug))
    url = f"{site}/t/{number}" if host else None
    messages = tuple(_message(post, key, url) for post in posts if post.post_type in _PUBLIC_TYPES)
    labels = [*(topic.category_names or ()), *tag_names(topic.tags)]
    changes = [times.utc(topic.last_posted_at), *(each.updated_at for each in messages)]
    whole = stream.stream is not None and {post.id for post in posts}.issuperset(stream.stream)
    record = Discussion(
        kind="rfc" if _RFC.search(topic.title or "") or "rfc" in labels else "thread",
        key=key,
        project=host,
        number=small(number),
        title=one_line(topic.title),
        url=url,
        author=next((each.author for each in messages if each.kind == "description"), None),
        created_at=times.utc(topic.created_at),
        updated_at=max(present(changes), default=None),
        labels=tuple(name for name in building.names(labels) if name.lower() != _NO_CATEGORY),
        messages=messages,
        complete=("comment",) if whole and posts else (),
    )
    return [record]


def tag_names(tags: list[Tag | str | None] | None) -> list[str]:
    """The names of tags, which older versions give as strings and newer ones as objects."""
    return present(tag if isinstance(tag, str) else tag.name for tag in present(tags))


def _site(posts: list[TopicPost]) -> str | None:
    """The host that a saved topic's avatars and internal links point at."""
    hosts = Counter(host.lower() for post in posts for host in _hosts(post))
    return f"https://{min(hosts, key=lambda host: (-hosts[host], host))}" if hosts else None


def _hosts(post: TopicPost) -> Iterator[str]:
    for avatar in _AVATAR_HOST.finditer(f"{post.avatar_template} {post.cooked}"):
        yield avatar[1] or avatar[2]
    for link in present(post.link_counts):
        if link.internal and (found := _LINK_HOST.match(link.url or "")):
            yield found[1]


def _message(post: TopicPost, key: str, topic_url: str | None) -> Message:
    deleted = bool(post.deleted_at or post.user_deleted or post.hidden)
    body = "" if deleted else _body(post)
    ref = _ref(topic_url or key, post.post_number)
    return Message(
        kind="description" if post.post_number == 1 else "comment",
        ref=ref,
        url=ref if topic_url else None,
        parent=_ref(topic_url or key, post.reply_to_post_number),
        author=_person(post),
        created_at=times.utc(post.created_at),
        updated_at=times.utc(post.updated_at),
        body=body,
        markdown=True,
        remarks=markdown.remarks(body),
        deleted=deleted,
    )


def _ref(topic: str, post_number: int | None) -> str | None:
    # Without the slug, which changes with the title.
    return f"{topic}/{post_number}" if post_number else None


def _body(post: TopicPost) -> str:
    return cooked.from_raw(clean(post.raw)) if post.raw else cooked.from_html(clean(post.cooked))


def _person(post: TopicPost) -> Person | None:
    # Discourse's own accounts, such as "system", have negative ids.
    return person(post.username, post.name, is_bot=(post.user_id or 0) < 0)
