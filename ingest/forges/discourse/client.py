"""Topics from a Discourse forum: one of them, a category, a tag or the whole site."""

import re
from collections.abc import Iterator

import msgspec

from ingest import http
from ingest.forges import sync
from ingest.forges.discourse.parser import Tag, tag_names
from ingest.forges.discourse.site import Hidden, Rejected, Site
from ingest.forges.shapes import Shape
from ingest.items import BadInput, Checkpoint, Event, Failure, Ignored, Progress, Request, Withdrawn
from ingest.text import times

_SOURCE = re.compile(
    r"(?P<root>https?://[^/]++(?:/[^/]++)*?)"
    r"(?:/t/(?:[^/]++/)??(?P<topic>\d++)(?:/\d++|/last)?"
    r"|(?P<list>/c/(?:[^/]++/)*?(?P<category>\d++)|/tag/[^/]+?(?:/\d++)?)(?:/l/\w++)?"
    r"|/latest|/categories|/top)?"
    r"(?:\.json)?/?",
    re.IGNORECASE,
)
_UNIT = "topics"
_REMEMBERED = 300
_PAGE_LIMIT = "the forum lists no more than {:,} pages of topics; for older ones, ingest the URLs of its categories"
_FILTER = re.compile(r"[?&](?:q|search|tags|status|state|solved|f|(?:min|max)_posts)(?:\[\]|%5B%5D)?=[^&]")


class TopicSummary(Shape):
    id: int
    title: str | None = None
    category_id: int | None = None
    tags: list[Tag | str | None] | None = None
    pinned: bool | None = None
    created_at: str | None = None
    bumped_at: str | None = None
    last_posted_at: str | None = None

    @property
    def active_at(self) -> str:
        return times.utc(self.bumped_at or self.last_posted_at or self.created_at) or ""


class TopicList(Shape):
    topics: list[TopicSummary]
    more_topics_url: str | None = None


class _ListAnswer(Shape):
    topic_list: TopicList


class TopicWalk(msgspec.Struct):
    """One pass down the list of topics, which is in order of activity.

    Pages shift while it goes on, so it also remembers the last topics that it has `taken`.
    """

    latest: str = ""
    newest: list[int] = []
    page: int = 0
    taken: list[int] = []
    done: int = 0


class ForumState(msgspec.Struct):
    """The cursor. All activity up to `latest`, in the topics `newest`, is stored, apart from `failed`.

    A list leaves out the categories that are `muted` by default, so each of those is walked by itself.
    """

    latest: str = ""
    newest: list[int] = []
    walk: TopicWalk | None = None
    failed: list[int] = []
    muted: dict[str, "ForumState"] = {}


def read(request: Request) -> Iterator[Event]:
    if not (source := _SOURCE.fullmatch(re.split("[?#]", request.source)[0])):
        raise BadInput("expected the URL of a Discourse site, category, tag or topic")
    if not source["topic"] and _FILTER.search(request.source):
        raise BadInput("this is a filtered list of topics: give its URL without the `?...`, and narrow it by --topic")
    with http.Client(request.notify, {"Accept": "application/json"}) as client:
        site = Site(client, source["root"])
        if source["topic"]:
            yield from _alone(site, int(source["topic"]), request)
        else:
            category = int(source["category"]) if source["category"] else None
            total = None if source["list"] and category is None else site.count(category)
            yield from _ForumFollower(site, source["list"], category, request).read(total)


def _alone(site: Site, number: int, request: Request) -> Iterator[Event]:
    try:
        yield site.topic(number)
    except Hidden as error:
        # If the list fails too, it is the site that cannot be seen.
        site.get("/latest.json", _ListAnswer)
        yield from sync.gone(request, Withdrawn(site.location(number), str(error), number=number), error)
    else:
        yield Checkpoint({})


class _ForumFollower:
    def __init__(self, site: Site, section: str | None, category: int | None, request: Request) -> None:
        self._site = site
        # A category's own address shows its default view, which need not be in order of activity.
        self._paths = [f"{section}/l/latest.json", f"{section}.json"] if section else ["/latest.json"]
        self._category = category
        self._request = request
        self._cursor = msgspec.convert(request.cursor, ForumState)
        # The list that is being walked: its part of the cursor, and what narrows it.
        self._state = self._cursor
        self._filter: dict[str, object] = {}
        self._listed: set[int] = set()

    def read(self, total: int | None) -> Iterator[Event]:
        is_whole_list = not (self._cursor.latest or self._cursor.walk or self._cursor.muted)
        yield from self._read_list(total)
        if self._category:
            self._paths = ["/latest.json"]
        for category in self._site.muted(self._category):
            self._state = self._cursor.muted.setdefault(str(category), ForumState())
            self._filter = {"category": category, "no_subcategories": "true"}
            yield from self._read_list(None)
        if is_whole_list and self._listed:
            # A topic that is deleted, or moved to a private category, only drops out of the list.
            for number in sorted(set(self._request.stored(False)) - self._listed):
                yield from self._topic(number)

    def _read_list(self, total: int | None) -> Iterator[Event]:
        state = self._state
        for number in list(state.failed):
            yield from self._topic(number)
        if state.walk:
            # Topics that were deleted since have pulled others up to the page before.
            state.walk.page = max(0, state.walk.page - 1)
            yield from self._walk(state.walk, total)
        state.walk = TopicWalk()
        yield from self._walk(state.walk, total)

    def _walk(self, walk: TopicWalk, total: int | None) -> Iterator[Event]:
        state = self._state
        floor = max(state.latest, self._request.since or "")
        previous: list[TopicSummary] = []
        while True:
            try:
                listing = self._listing(walk.page)
            except Rejected:
                if not walk.page:
                    raise
                yield Failure(self._site.url, _PAGE_LIMIT.format(walk.page))
                break
            # Past the end, Discourse gives the last page again.
            if [each.id for each in listing.topics] in ([], [each.id for each in previous]):
                break
            if not walk.latest:
                walk.latest = max(each.active_at for each in listing.topics)
                walk.newest = [each.id for each in listing.topics if each.active_at == walk.latest]
            yield from self._take(walk, listing.topics, floor, None if floor else total)
            # Pinned topics stand first whatever their age.
            if not listing.more_topics_url or any(_is_old(each, floor) and not each.pinned for each in listing.topics):
                break
            previous = listing.topics
            walk.page += 1
        if walk.latest >= state.latest:
            state.latest, state.newest = walk.latest, walk.newest
        state.walk = None
        yield Progress(walk.done, walk.done, _UNIT)
        yield Checkpoint(msgspec.to_builtins(self._cursor))

    def _listing(self, page: int) -> TopicList:
        """A page of topics. Unless it is asked for, a category's own sort order replaces that of activity."""
        params = {"page": page, "order": "activity", **self._filter}
        if len(self._paths) > 1:
            try:
                return self._site.get(self._paths[0], _ListAnswer, **params).topic_list
            except Hidden:
                del self._paths[0]
        return self._site.get(self._paths[0], _ListAnswer, **params).topic_list

    def _take(self, walk: TopicWalk, entries: list[TopicSummary], floor: str, total: int | None) -> Iterator[Event]:
        self._listed.update(entry.id for entry in entries)
        for entry in entries:
            known = entry.id in self._state.newest and entry.active_at == self._state.latest
            # What became active after this walk began is left to the next.
            if known or _is_old(entry, floor) or entry.active_at > walk.latest or entry.id in walk.taken:
                continue
            walk.taken = [*walk.taken[-_REMEMBERED:], entry.id]
            walk.done += 1
            labels = [*self._site.category_names(entry.category_id), *tag_names(entry.tags)]
            if self._request.wants is None or self._request.wants(entry.title, labels, ()):
                yield from self._topic(entry.id)
            yield Progress(walk.done, total and max(total, walk.done), _UNIT)

    def _topic(self, number: int) -> Iterator[Event]:
        failed = [each for each in self._state.failed if each != number]
        try:
            yield self._site.topic(number)
        except Hidden as error:
            # Where the list still has it, a firewall may be what refuses.
            is_listed, location = number in self._listed or number in self._state.failed, self._site.location(number)
            yield Ignored(location, str(error)) if is_listed else Withdrawn(location, str(error), number=number)
        except BadInput as error:
            # If the list fails too, the fault is the server's and ends the run.
            self._listing(0)
            failed.append(number)
            yield Failure(self._site.location(number), str(error))
        self._state.failed = failed
        yield Checkpoint(msgspec.to_builtins(self._cursor))


def _is_old(entry: TopicSummary, floor: str) -> bool:
    return "" < entry.active_at < floor
