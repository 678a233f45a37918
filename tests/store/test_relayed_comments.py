import pytest

from tests.made_up import column, comment, feed, mail, pull, rows, url

FIRST = "@@ -1,1 +1,3 @@\n int size;\n+grow(ring);\n+}"
SECOND = "@@ -9,1 +11,3 @@\n int tail;\n+shrink(ring);\n+}"


def relayed(name, body, tag="llvm", minute=0):
    return mail(name, f"[{tag}] Grow the queue (PR #7)", f"{body}\n\n{url()}", minute=minute)


def inline(hunk, words):
    return f"{'=' * 16}\n{hunk}\n{'-' * 16}\nbokoro wrote:\n\n{words}"


@pytest.mark.parametrize("names", [("a", "b"), (None, None)])
def test_the_same_words_on_two_hunks_in_one_second_are_two_comments(base, names):
    feed(base, relayed(names[0], inline(FIRST, "Ditto.")), relayed(names[1], inline(SECOND, "Ditto.")))
    assert column(base, "SELECT line FROM threads ORDER BY line") == [3, 13]


def test_two_mails_with_the_same_words_are_two_comments_however_often_archived(base):
    first, second = (relayed(name, "bokoro wrote:\n\nPing.") for name in "ab")
    feed(base, first, second, first.replace("\nSubject:", "\nX-Archive: other\nSubject:"))
    assert column(base, "SELECT text FROM messages") == ["Ping.", "Ping."]


def test_an_event_mailed_once_for_each_folder_is_one_comment(base):
    rounds = [("a", "clang", 0), ("b", "llvm", 1), ("c", "llvm", 600), ("d", "clang", 600)]
    feed(base, *(relayed(name, "bokoro wrote:\n\nPing.", tag, minute) for name, tag, minute in rounds))
    assert column(base, "SELECT created_at FROM messages ORDER BY 1") == [
        "2024-03-04T09:00:00Z",
        "2024-03-04T19:00:00Z",
    ]


def test_comments_on_a_like_scrap_of_code_in_other_places_are_other_threads(base):
    places = ["ring.c:4", "ring.c:90", "net.c:4", "ring.c:90"]
    inlines = "".join(f"{'=' * 16}\nComment at: {place}\n+}}\n{'-' * 16}\nStray.\n\n" for place in places)
    feed(base, mail("a", "[PATCH] D7: Grow", f"bokoro added inline comments.\n\n{inlines}https://phab.example.org/D7"))
    sql = "SELECT path, line, count(*) FROM threads JOIN remarks ON thread = threads.ref GROUP BY thread ORDER BY 1, 2"
    assert rows(base, sql) == [("net.c", 4, 1), ("ring.c", 4, 1), ("ring.c", 90, 2)]


def test_a_wordless_event_is_not_taken_for_an_empty_description(base):
    events = [f"https://github.com/aquill {verb} {url()}" for verb in ("created", "locked")]
    feed(base, *(mail(f"m{at}", "Grow the queue (PR #7)", event, minute=at) for at, event in enumerate(events)))
    assert column(base, "SELECT kind FROM messages ORDER BY position") == ["description", "event"]


def test_an_emoji_that_the_archive_lost_is_still_the_same_comment(base):
    feed(base, pull([comment(1, "bokoro", "👍")]), relayed("a", "bokoro wrote:\n\n?", minute=1))
    assert column(base, "SELECT text FROM messages WHERE kind = 'comment'") == ["👍"]
