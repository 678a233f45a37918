import pytest

from kb.errors import NotFound, UsageError
from kb.render import advice_markdown
from tests.advice.history import DAY, GROW, POINT, diff, hunk, inline, merged
from tests.made_up import BEN, at, comment, feed, mail, patch, pull, url

UNRELATED = " \tlog_open(path);\n+\tflush_interval = parse_duration(options->flush);"
RENAMED = GROW.replace("ring->", "queue->").replace("wanted", "size").replace("spare_slots", "extra")
NACK = "NACK. Growing by a factor wastes half of the memory on small devices, so we should not do this."


def shown(found):
    return [each for advice in found.hunks for each in advice.precedents]


def warned(found):
    return [(each.discussion, each.decision) for advice in found.hunks for each in advice.warnings]


@pytest.fixture
def ring(base):
    answer = inline(2, "Good catch, done.", "aquill", in_reply_to_id=1, minute=3 * DAY)
    feed(base, pull([inline(1), answer], updated=5 * DAY, **merged(4 * DAY)))
    return base


def test_a_point_on_the_same_lines_comes_with_what_came_of_it(ring):
    found = ring.precedents(diff(line=90))
    (point,) = shown(found)
    assert (found.hunks[0].path, found.hunks[0].line, found.hunks[0].function) == ("src/ring.c", 90, "ring_grow")
    assert (point.text, point.author, point.url, point.match) == (POINT, "bokoro", f"{url()}#discussion_r1", "code")
    assert (point.outcome, point.answer.author, point.decision) == ("accepted", "aquill", "merged")


@pytest.mark.parametrize(
    ("change", "match"),
    [
        (diff(path="lib/buffer.c", function="int buffer_make_room(struct ring *ring)"), "moved"),
        (diff(RENAMED), "renamed"),
        (diff(RENAMED, path="lib/queue.c", function="int queue_extend(struct queue *queue)"), "renamed"),
        (diff(GROW.replace("\t", "        ").replace(" * ", "*")), "code"),
        (diff(" \tassert_locked(ring);\n+\ttrace_growth(ring);"), "function"),
        (diff(GROW.replace("+\t", "-\t")), "code"),
    ],
)
def test_code_is_followed(ring, change, match):
    assert [each.match for each in shown(ring.precedents(change))] == [match]


def test_a_renamed_file_keeps_its_history(ring):
    change = diff(" \tassert_locked(ring);\n+\ttrace_growth(ring);").replace("b/src/ring.c", "b/lib/circle.c")
    assert [each.path for each in shown(ring.precedents(change))] == ["src/ring.c"]


@pytest.mark.parametrize("path", ["src/ring.c", "src/log.c"])
def test_silence_where_there_is_no_real_precedent(ring, path):
    found = ring.precedents(diff(UNRELATED, path, function="void log_start(void)"))
    assert (found.hunks, found.examined) == ((), 1)


def test_in_a_much_reviewed_file_sharing_a_function_is_not_enough(ring):
    elsewhere = [inline(n, code=hunk(f"+\tstep{n}();", f"void part{n}(void)"), number=8) for n in range(10, 30)]
    feed(ring, pull(elsewhere, 8))
    assert shown(ring.precedents(diff(" \tassert_locked(ring);\n+\ttrace_growth(ring);"))) == []
    assert len(shown(ring.precedents(diff()))) == 1


def test_boilerplate_is_no_precedent(base):
    top = "+// Copyright the Wren authors. Licensed under the terms in the file COPYING.\n+#include <stdio.h>"
    feed(base, pull([inline(1, code=hunk(top, "", 1))]))
    assert base.precedents(diff(top, "src/new.c", function="", line=1)).hunks == ()


def test_substance_comes_before_nits_and_bots_and_pointers_never_come(base):
    request = f"{POINT} This is a bug, so we need to check for overflow and return an error."
    texts = ["nit: please put a space after the comma here", "Same here as above.", request]
    robot = inline(9, number=9) | {"user": {"login": "lint[bot]", "type": "Bot"}, "body": "A robot fears: " + POINT}
    pulls = [pull([inline(number, text, number=number)], number) for number, text in enumerate(texts, 1)]
    feed(base, *pulls, pull([robot], 9))
    assert [each.text for each in shown(base.precedents(diff(), 10))] == [request]
    assert [each.text for each in shown(base.precedents(diff(), until=at(2)))] == texts[:1]


def test_a_thread_is_shown_once_at_the_hunk_that_it_fits_best(ring):
    found = ring.precedents(diff(" \tassert_locked(ring);\n+\ttrace_growth(ring);", line=5) + diff(line=70))
    assert [(advice.line, len(advice.precedents)) for advice in found.hunks] == [(70, 1)]


def test_limit_is_for_each_hunk(base):
    feed(base, *(pull([inline(number, f"{POINT} ({number})", number=number)], number) for number in range(1, 6)))
    assert [len(shown(base.precedents(diff(), limit))) for limit in (0, 2, 9)] == [0, 2, 5]


def test_until_shows_history_as_it_stood(ring):
    def as_of(minute):
        return [(each.outcome, each.answer, each.decision) for each in shown(ring.precedents(diff(), until=at(minute)))]

    assert as_of(0) == []
    assert as_of(DAY) == [("open", None, "undecided")]
    assert [(outcome, decision) for outcome, _, decision in as_of(3 * DAY)] == [("accepted", "undecided")]
    assert shown(ring.precedents(diff(), until="2024-03"))[0].decision == "merged"


def test_project_narrows(ring):
    feed(ring, patch("p", headers="List-Id: <wren-dev.example.org>\n"))
    assert shown(ring.precedents(diff(), project="wren-dev")) == []
    assert len(shown(ring.precedents(diff(), project="example/wren"))) == 1


def test_a_like_change_that_was_rejected_is_a_warning(base):
    feed(base, pull([inline(1), comment(2, "bokoro", NACK)], state="closed", closed_at=at(DAY), updated=DAY))
    (warning,) = base.precedents(diff(RENAMED)).hunks[0].warnings
    assert (warning.discussion, warning.decision, warning.reason.author) == ("example/wren#7", "rejected", "bokoro")
    assert warned(base.precedents(diff(), until=at(1))) == []
    assert warned(base.precedents(diff(" \tassert_locked(ring);\n+\ttrace_growth(ring);"))) == []


def test_a_revert_warns_from_its_day_on(examples):
    assert warned(examples.precedents("example/tern#131")) == [("example/tern#124", "reverted")]
    earlier = examples.precedents("example/tern#131", until="2024-04-04")
    assert (warned(earlier), shown(earlier)[0].decision) == ([], "merged")


def test_a_mailed_patch_warns_without_any_comment_on_its_lines(base):
    sent = mail("p", "[PATCH] ring: grow by a factor", f"It is faster.\n---\n{diff()}")
    feed(base, sent + mail("r", "Re: [PATCH] ring: grow by a factor", NACK, BEN, 5, ["p"]))
    base.correct("decision", "p@x", "rejected")
    assert warned(base.precedents(diff(line=7))) == [("p@x", "rejected")]


def test_a_patch_with_the_title_of_a_rejected_change_is_warned(base):
    closed = {"state": "closed", "closed_at": at(9), "title": "Grow the ring queue by a constant factor"}
    feed(base, pull([comment(2, "bokoro", NACK)], **closed))
    assert warned(base.precedents(f"Subject: [PATCH] ring: grow queue by constant factor\n\n---\n{diff()}"))
    assert not warned(base.precedents(f"Subject: [PATCH] ring: shrink the queue when idle\n\n---\n{diff()}"))


def test_a_stored_discussion_is_not_its_own_precedent(ring):
    feed(ring, pull([inline(5, "Is the old block freed if this call fails, or do we leak it?", number=8)], 8))
    found = ring.precedents(url(8))
    assert [each.discussion for each in shown(found)] == ["example/wren#7"]
    assert "is not stored" in found.notices[0]


def test_a_stored_discussion_without_code_says_so(base):
    feed(base, pull())
    assert base.precedents("7").notices == ("No code of example/wren#7 is stored: give its diff instead.",)


@pytest.mark.parametrize(
    "variant",
    [
        diff().replace("\n", "\r\n"),
        "\ufeff\n\n" + diff() + "\n\n",
        "".join(f"\x1b[32m{line}\x1b[m\n" for line in diff().splitlines()),
        "commit 1234567\nAuthor: Cy <cy@example.org>\n\n    Grow\n\n" + diff(),
        diff().partition("\n")[2],
        diff().replace(" ", "\xa0"),
    ],
)
def test_the_form_of_a_diff_does_not_matter(ring, variant):
    assert ring.precedents(variant) == ring.precedents(diff())


@pytest.mark.parametrize(
    "change",
    [
        "diff --git a/x.png b/x.png\nindex 1..2 100644\nBinary files a/x.png and b/x.png differ\n",
        "Binary files old/x.png and new/x.png differ\n",
        "diff --git a/a.c b/b.c\nsimilarity index 100%\nrename from a.c\nrename to b.c\n",
    ],
)
def test_a_diff_without_lines_gets_a_notice(ring, change):
    found = ring.precedents(change)
    assert (found.hunks, found.examined) == ((), 0)
    assert "only binary files, renames" in found.notices[0]


@pytest.mark.parametrize(
    ("change", "options", "error", "words"),
    [
        ("int main() {}", {}, UsageError, "is no diff"),
        ("\0\udcff\x01", {}, UsageError, "is no diff"),
        (" \n", {}, UsageError, "is empty"),
        ("example/wren#99", {}, NotFound, "no discussion"),
        ("x" * (17 << 20), {}, UsageError, "larger than 16 MB"),
        (diff(), {"until": "last week"}, UsageError, "takes a date"),
        (diff(), {"limit": -1}, UsageError, "0 or more"),
        (diff(), {"project": "nowhere"}, NotFound, "no project"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(ring, change, options, error, words):
    with pytest.raises(error, match=words):
        ring.precedents(change, **options)


def test_huge_input_is_read_to_its_end(ring):
    many = ring.precedents(diff("+" + "ab(" * 1_000_000) + diff("+x;") * 600 + diff())
    assert (many.examined, len(shown(many)), many.notices) == (602, 1, ())
    assert ring.precedents(diff("+x;\n" * 2500 + GROW)).hunks[0].precedents[0].match == "code"


def test_markdown_links_and_neither_pings_nor_passes_markup_on(base):
    text = f"@cmarsh see #12 <img src=x> [here](http://example.org) and `a < b`. {POINT}"
    feed(base, pull([inline(1, text)]))
    written = advice_markdown.comment(base.precedents(diff()))
    assert f"[\\[Ring\\] Grow the queue]({url()}#discussion_r1)" in written
    assert "@\u2060cmarsh see #\u206012 \\<img src=x\\> \\[here\\](http://example.org) and `a < b`." in written
    assert advice_markdown.comment(base.precedents(diff(UNRELATED, "src/log.c", function=""))) == ""


@pytest.mark.parametrize("mark", ["/* {} */", "// {}", "# {}"])
def test_a_comment_beside_the_code_does_not_hide_it(base, mark):
    then, now = (mark.format(words) for words in ("enough headroom for bursts of traffic", "doubled since boot"))
    feed(base, pull([inline(1, code=hunk(f"+\tresize(ring, spare); {then}"))]))
    assert [each.match for each in shown(base.precedents(diff(f"-\tresize(ring, spare); {now}")))] == ["code"]


def test_a_redo_is_known_by_what_the_dropped_change_said_it_would_remove(base):
    opened = {"title": "Remove the spill buffer", "body": "Nobody calls `spill_buffer_{open,close}` any more."}
    feed(base, pull([comment(2, "bokoro", NACK)], state="closed", closed_at=at(9), **opened))
    removal = "-int spill_buffer_open(void);\n-int spill_buffer_close(void);"
    assert warned(base.precedents(diff(removal))) == [("example/wren#7", "rejected")]
    assert warned(base.precedents(diff(removal.replace("-", "+")))) == []
    assert warned(base.precedents(diff("-/* Spill the buffer. */\n-flush_all();"))) == []


def test_in_a_function_with_many_threads_sharing_the_function_is_not_enough(base):
    def thread(number):
        line = f"+\tstep_{number}(ring->capacity, GROWTH_FACTOR, spare_slots, limit_{number}, bound_{number});"
        return inline(number, f"Step {number} reads `spare_slots` without the lock, and may race.", code=hunk(line))

    feed(base, pull([thread(1), thread(2)]))
    assert {each.match for each in shown(base.precedents(diff()))} == {"function"}
    feed(base, pull([thread(number) for number in range(1, 8)], updated=600))
    assert shown(base.precedents(diff())) == []
