import pytest

from kb.derive import points
from kb.derive.verdicts import Turn
from tests.derive.made_up import at, feed, mail, patch, pull, reply

INLINE = {"path": "lib/map.c", "line": 3}
REQUEST = "This should check for an empty map first, otherwise it crashes."
ASKS = ("ben", REQUEST, INLINE)
ANSWER = INLINE | {"parent": 1}
OPENED = {"created_at": at(1).isoformat()}
UNCHANGED = {"revisions": [OPENED]}
PUSHED = {"revisions": [OPENED, {"created_at": at(1, 30).isoformat()}]}


def outcome(base):
    (row,) = base.sql("SELECT outcome, basis, waits_on FROM threads JOIN decisions ON thread = ref")
    return row["outcome"], row["waits_on"] or (row["basis"] if row["outcome"] != "unknown" else None)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("request", REQUEST),
        ("request", "Could you move this under the lock?"),
        ("nit", "nit: this could be const"),
        ("nit", "Typo in the comment."),
        ("question", "What is this flag for?"),
        ("remark", "Nice, I like this."),
    ],
)
def test_the_kind_of_a_point(kind, text):
    assert points.judge(Turn(text=text)).label == kind


# Each case: what is said, the pull request's fields, and the outcome with its basis or whom it waits on.
THREADS = {
    "unanswered": ([ASKS], UNCHANGED, ("open", "author")),
    "then a push": ([ASKS], PUSHED, ("unknown", None)),
    "then abandoned": ([ASKS], {"state": "abandoned"}, ("unknown", None)),
    "then a merge": ([ASKS], {"state": "merged"}, ("unknown", None)),
    "then its writer's sign-off": ([ASKS, ("ben", "LGTM")], UNCHANGED, ("unknown", None)),
    "its lines changed": ([("ben", REQUEST, INLINE | {"outdated": True})], PUSHED, ("accepted", "code")),
    "resolved in silence": ([("ben", REQUEST, INLINE | {"resolved": True})], {}, ("accepted", "platform")),
    "praise": ([("ben", "Nice, I like this.", INLINE)], UNCHANGED, ("unknown", None)),
    "praise of lines that changed": (
        [("ben", "Nice, I like this.", INLINE | {"outdated": True})], PUSHED, ("unknown", None),
    ),
    "a nit": ([("ben", "nit: this could be const", INLINE)], UNCHANGED, ("unknown", None)),
    "a slight suggestion": ([("ben", "This label can be removed.", INLINE)], UNCHANGED, ("unknown", None)),
    "the author's own note": ([("ana", REQUEST, INLINE)], UNCHANGED, ("unknown", None)),
    "refused": ([ASKS, ("ana", "I'd rather leave it as is.", ANSWER)], {}, ("declined", "prose")),
}  # fmt: skip


@pytest.mark.parametrize(("says", "fields", "expected"), THREADS.values(), ids=THREADS)
def test_an_outcome_follows_what_happened_since(base, says, fields, expected):
    feed(base, pull(1, *says, **fields))
    assert outcome(base) == expected


def test_a_refusal_is_quoted_by_its_reason_and_a_suggestion_by_its_code(base):
    reason = "I'd rather leave it as is, because the map is never empty."
    asks = ("ben", "```suggestion\nif (!map) return;\n```", INLINE)
    feed(base, pull(1, asks, ("ana", reason, ANSWER), ("ben", "Fair enough.", ANSWER)))
    found = base.sql("SELECT outcome, point_text, evidence FROM threads JOIN decisions ON thread = ref")
    assert found == [{"outcome": "declined", "point_text": "`if (!map) return;`", "evidence": reason}]


def test_nothing_is_declined_where_nothing_was_asked(base):
    feed(base, pull(1, ("ben", "Nice, I like this.", INLINE), ("ana", "I'd rather leave it as is.", ANSWER)))
    assert outcome(base)[0] != "declined"


@pytest.mark.parametrize(
    ("line", "expected"), [("check(map);", ("accepted", "code")), ("walk(map);", ("unknown", None))]
)
def test_on_a_list_the_next_version_shows_whether_the_lines_changed(base, line, expected):
    def version(name, tag, added, day):
        diff = f"diff --git a/map.c b/map.c\n--- a/map.c\n+++ b/map.c\n@@ -1 +1,2 @@\n int n;\n+{added}\n"
        return mail(name, f"[{tag}] map: walk it once", f"It is walked twice.\n---\n{diff}", day=day)

    review = reply("p", f"> +++ b/map.c\n> @@ -1 +1,2 @@\n>  int n;\n> +walk(map);\n\n{REQUEST}")
    feed(base, version("p", "PATCH", "walk(map);", 0), review)
    assert outcome(base) == ("open", "author")
    feed(base, version("q", "PATCH v2", line, 2))
    assert outcome(base) == expected


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "the later first"])
@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ({"day": 3}, False),
        ({"day": 3, "path": "lib/other.c"}, True),
        ({"day": 3, "who": "Cy Dunn"}, True),
        ({"day": 60}, True),
    ],
)
def test_nothing_is_said_to_wait_if_the_patch_may_have_been_sent_again(base, order, later, stands):
    review = reply("p", "> +++ b/lib/spill.c\n> @@ -1 +1 @@\n> +p\n\nPlease add a test, since this crashes on a loop.")
    for inputs in [(patch("p"), review), (patch("q", "regalloc: free dead entries", **later),)][::order]:
        feed(base, *inputs)
    assert (outcome(base)[0] == "open") is stands
    assert bool(base.sql("SELECT 1 FROM open_objections")) is stands
    assert base.sql("SELECT stance FROM reviews") == [{"stance": "changes" if stands else "none"}]


def test_a_pasted_log_is_not_the_point():
    report = "[ 4.120033] init: mount failed, should retry\n\nThis breaks the boot on my board."
    assert points.judge(Turn(text=report)).evidence == "This breaks the boot on my board."


def follow_ups(base):
    return [
        tuple(row.values()) for row in base.sql("SELECT raised_by, point_text, promised_by, promise FROM follow_ups")
    ]


def test_a_follow_up_says_what_was_put_off_and_by_whom(base):
    feed(base, pull(1, ASKS, ("ana", "I'll do that in a follow-up.", ANSWER)))
    assert follow_ups(base) == [("ben", REQUEST, "ana", "I'll do that in a follow-up.")]


@pytest.mark.parametrize(
    "promise",
    [
        "I'll convert the remaining callers to the iterator in a separate PR.",
        "As a follow-up, it may help to convert the callers to the iterator.",
        "We should convert the callers to the iterator, but that can be done in a separate PR.",
    ],
)
def test_a_promise_can_say_itself_what_is_put_off(base, promise):
    feed(base, pull(1, ("ana", promise)))
    assert follow_ups(base) == [(None, promise, "ana", promise)]


@pytest.mark.parametrize(
    "words",
    [
        "I'll do that in a follow-up.",
        "I'll convert the remaining callers in a separate commit.",
        "I won't convert the remaining callers in a separate PR.",
        "We can convert the callers to the iterator here or in a follow-up.",
        "The remaining feedback can be addressed in a follow-up.",
        "Will you convert the remaining callers in a separate PR?",
    ],
)
def test_what_puts_off_nothing_that_is_known(base, words):
    feed(base, pull(1, ("ana", words)))
    assert follow_ups(base) == []
