"""Remarks put into threads: a point raised, and what follows it."""

from collections.abc import Callable, Hashable
from functools import cached_property

from msgspec.structs import replace

from ingest import diffs
from ingest.records import Code, Remark
from ingest.text import trailers
from kb.merge.dedupe import merged_code
from kb.merge.model import Assembled, MergedMessage, MergedRemark, MergedThread
from kb.merge.normalize import code_of, squeezed

# How many remarks back a quote on a forge is looked for, and how much of its end must match.
LOOK_BACK = 60
QUOTE_END = 50
SHORTEST_QUOTE = 6
SHORTEST_HUNK = 20


class ThreadBuilder:
    """Fills in the points and threads of one discussion, whose entries have parents before children."""

    def __init__(self, discussion: Assembled, unique: Callable[[str], str]) -> None:
        self._discussion = discussion
        self._unique = unique
        self._entries = {entry.ref: entry for entry in discussion.entries}
        self._points: dict[str, list[MergedRemark]] = {}
        self._prose: list[MergedRemark] = []
        self._squeezed: dict[str, bytes] = {}
        self._places: dict[Hashable, str] = {}
        # Only a comment whose parent is not known is placed by its code.
        self._has_relayed = not all(entry.threaded for entry in discussion.entries)

    def run(self) -> None:
        for entry in self._discussion.entries:
            points = self._points_of(entry)
            if _is_in_platform_thread(entry):
                self._thread_inline(entry, points)
            else:
                for point in points:
                    self._thread_prose(entry, point)
                self._prose += points
            self._points[entry.ref] = points
            self._discussion.remarks += points
        self._discussion.threads = self._threads()

    def _points_of(self, entry: MergedMessage) -> list[MergedRemark]:
        message = entry.message
        # An inline comment without words still has its place in a thread.
        remarks = message.remarks or ((Remark(text=""),) if _is_in_platform_thread(entry) else ())
        code = code_of(message)
        points = []
        for index, remark in enumerate(remarks):
            ref = self._unique(f"{entry.ref}#{index + 1}") if index else entry.ref
            points.append(MergedRemark(ref, entry.ref, index, remark.text, remark.quote, code or remark.code))
        return points

    def _thread_inline(self, entry: MergedMessage, points: list[MergedRemark]) -> None:
        parent = self._entries.get(entry.parent or "")
        code = points[0].code or Code()
        places = _places(code) if self._has_relayed else []
        thread = None
        if parent and _is_in_platform_thread(parent) and parent.ref in self._points:
            thread = self._points[parent.ref][0].thread
        elif not entry.threaded:
            thread = next((self._places[place] for place in places if place in self._places), None)
        elif entry.parent and not parent:
            # The first comment was deleted; its replies still belong together.
            thread = self._places.setdefault(entry.parent, entry.ref)
        for point in points:
            point.thread = thread or entry.ref
        # A reply by mail may not know the path that its thread has from the platform.
        if self._has_relayed:
            self._places.update(dict.fromkeys(places + _places(replace(code, path=None)), thread or entry.ref))

    def _thread_prose(self, entry: MergedMessage, point: MergedRemark) -> None:
        stands_alone = not (point.quote or point.code or entry.parent)
        if stands_alone or self._is_proposal(entry) or _is_bot(entry) or _only_signs(point.text):
            return
        answered = self._answered(entry, point)
        if answered and not self._is_proposal(origin := self._entries[answered.message]) and not _is_bot(origin):
            point.thread = answered.thread = answered.thread or answered.ref
        elif point.code or (point.quote and "?" in point.text):
            point.thread = point.ref

    def _answered(self, entry: MergedMessage, point: MergedRemark) -> MergedRemark | None:
        above = self._points.get(entry.parent or "", [])
        if not point.quote:
            # A top-posted reply answers the mail as a whole, which is clear only if that made one point.
            raised = [earlier for earlier in above if earlier.thread] or above[-1:]
            alone = len(entry.message.remarks) == 1 and len({earlier.thread for earlier in raised}) == 1
            return raised[-1] if alone and not point.code else None
        end = squeezed(point.quote[-400:])[-QUOTE_END:]
        if len(end) < SHORTEST_QUOTE:
            return None
        for earlier in above[: 4 * LOOK_BACK] or reversed(self._prose[-LOOK_BACK:]):
            if earlier.ref not in self._squeezed:
                self._squeezed[earlier.ref] = squeezed(earlier.text)
            words = self._squeezed[earlier.ref]
            if end in words or (len(words) >= SHORTEST_QUOTE and end.endswith(words)):
                return earlier
        return None

    def _is_proposal(self, entry: MergedMessage) -> bool:
        message = entry.message
        opens = entry.ref == self._discussion.key
        return message.kind == "description" or opens or (message.commit is not None and not _quotes(entry))

    def _threads(self) -> list[MergedThread]:
        resolved: dict[str | None, bool] = {}
        for point in self._discussion.remarks:
            if (state := self._entries[point.message].message.resolved) is not None:
                resolved[point.thread] = state
        return [
            MergedThread(
                point.ref,
                point.message,
                self._completed(point),
                resolved.get(point.ref),
                self._entries[point.message].message.outdated,
            )
            for point in self._discussion.remarks
            if point.thread == point.ref
        ]

    def _completed(self, point: MergedRemark) -> Code:
        code = point.code or Code()
        if not code.hunk:
            return code
        # A reviewer may trim a quoted diff without saying so, which makes its counted lines wrong.
        trimmed = self._entries[point.message].message.kind != "inline"
        if trimmed or not code.path:
            located = self._patches.locate(code.hunk)
            code = (merged_code(located, code) if trimmed else merged_code(code, located)) or code
        hunk = code.hunk or ""
        return replace(
            code,
            line=code.line or diffs.last_line(hunk),
            function=code.function or diffs.function_at_end(hunk, code.path),
        )

    @cached_property
    def _patches(self) -> diffs.Locator:
        return diffs.Locator([commit.diff for _, commit in self._discussion.commits if commit.diff])


def _places(code: Code) -> list[Hashable]:
    """Ways to tell that two relayed comments stand at the same spot: a reply repeats the hunk."""
    places: list[Hashable] = []
    end = squeezed(code.hunk[-1000:])[-200:] if code.hunk else None
    if code.path and code.line:
        places.append((code.path, code.line))
    # Lines move between versions, but a scrap such as a closing brace stands in many places.
    if end is not None and (not places or len(end) >= SHORTEST_HUNK):
        places.append((code.path, end))
    return places


def _is_in_platform_thread(entry: MergedMessage) -> bool:
    """Whether it is an inline comment, or one without code in a thread that can be resolved."""
    message = entry.message
    return message.kind == "inline" or (message.kind == "comment" and message.resolved is not None)


def _only_signs(text: str) -> bool:
    return len(text) < 200 and bool(trailers.find(text))


def _is_bot(entry: MergedMessage) -> bool:
    return entry.message.author is not None and entry.message.author.is_bot


def _quotes(entry: MergedMessage) -> bool:
    return any(remark.quote or remark.code for remark in entry.message.remarks)
