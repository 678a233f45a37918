import json

import pytest

from tests.made_up import at, column, comment, feed, mail, pull, rows, url

HUNK = "@@ -1,2 +1,2 @@ int ring_init(void)\n {\n+\tsize = 64;"
INLINE = {"path": "src/ring.c", "diff_hunk": HUNK, "original_line": 2}
either_order = pytest.mark.parametrize("order", [1, -1])


def relayed(name, login, text, minute, hunk=None):
    body = f"{'=' * 16}\n{hunk}\n{'-' * 16}\n" if hunk else ""
    return mail(
        name,
        "[Ring] Grow the queue (PR #7)",
        f"{body}{login} wrote:\n\n{text}\n\n{url()}",
        "Ben Okoro via ring-commits <ring-commits@example.org>",
        minute,
    )


def texts(base):
    return column(base, "SELECT text FROM messages WHERE kind != 'description' ORDER BY position")


@either_order
def test_the_newer_snapshot_wins_with_its_edits_deletions_and_state(base, order):
    old = pull([comment(1, "bokoro", "Tpyo."), comment(2, "cmarsh", "Spam.")], updated=10)
    new = pull([comment(1, "bokoro", "Typo.", updated_at=at(20))], updated=30, state="closed", merged_at=at(30))
    for snapshot in (old, new)[::order]:
        feed(base, snapshot)
    assert texts(base) == ["Typo."]
    assert column(base, "SELECT decision FROM discussions") == ["merged"]
    assert sorted(column(base, "SELECT name FROM people")) == ["aquill", "bokoro"]


@either_order
def test_an_edit_wins_although_the_pull_requests_time_has_not_moved(base, order):
    versions = pull([comment(1, "bokoro", "Old.")]), pull([comment(1, "bokoro", "New.", updated_at=at(900))])
    feed(base, *versions[::order])
    assert texts(base) == ["New."]


def test_counts_tell_added_from_updated_from_already_there(base):
    feed(base, pull([comment(1, "bokoro", "One."), comment(2, "bokoro", "Two.")], updated=10))
    later = [comment(1, "bokoro", "One."), comment(2, "bokoro", "Two!", updated_at=at(11)), comment(3, "cy", "3")]
    report = feed(base, pull(later, updated=20))
    assert (report.added, report.updated, report.already_there) == (1, 1, 2)


@either_order
def test_relay_mail_and_the_api_give_each_comment_once(base, order):
    dump = pull(
        [
            comment(1, "bokoro", "Why 64?", **INLINE),
            comment(2, "bokoro", "Done", 60),
            comment(3, "bokoro", "Done", 90),
            comment(4, "bokoro", "As edited afterwards.", 200, updated_at=at(300)),
        ]
    )
    mails = (
        relayed("m1", "bokoro", "Why 64?", 2, HUNK)
        + relayed("m3", "bokoro", "Done", 91)
        + relayed("m4", "bokoro", "As first written.", 201)
        + relayed("m5", "bokoro", "Newer than the dump.", 600)
    )
    for text in (dump, mails)[::order]:
        feed(base, text)
    assert texts(base) == ["Why 64?", "Done", "Done", "As edited afterwards.", "Newer than the dump."]
    assert column(base, "SELECT target FROM aliases WHERE alias = 'm3@x'") == [f"{url()}#issuecomment-3"]
    assert rows(base, "SELECT ref, path FROM threads") == [(f"{url()}#discussion_r1", "src/ring.c")]
    assert column(base, "SELECT display_name FROM people WHERE name = 'bokoro'") == ["Ben Okoro"]
    assert len(base.show("7").origins) == 2


def test_relayed_replies_that_repeat_a_hunk_are_one_thread(base):
    feed(base, relayed("m1", "bokoro", "Why 64?", 2, HUNK) + relayed("m2", "aquill", "A cache line.", 9, HUNK))
    assert rows(base, "SELECT count(*), count(DISTINCT thread) FROM remarks") == [(2, 1)]


def test_replies_to_a_deleted_comment_stay_together(base):
    feed(base, pull([comment(n, "bokoro", f"Reply {n}.", in_reply_to_id=1, **INLINE) for n in (2, 3)]))
    assert column(base, "SELECT DISTINCT thread FROM remarks WHERE thread NOT NULL") == [f"{url()}#discussion_r2"]


def test_a_pull_request_with_10000_comments(base):
    comments = [comment(n, f"user{n % 7}", f"> Point {n - 1} is made.\n\nPoint {n} is made.") for n in range(1, 10_001)]
    assert feed(base, pull(comments, updated=20_000)).added == 10_001


@either_order
def test_list_mail_that_a_forum_imported_is_stored_once(base, order):
    proposal, answer = (
        "We should size every ring by the number of cores.",
        "That wastes memory on the largest machines we have.",
    )
    posts = [
        {"id": n, "post_number": n, "username": login, "name": name, "raw": text, "created_at": at(n), "topic_id": 5}
        for n, login, name, text in [(1, "ada_q", "Ada Quill", proposal), (2, "ben_o", "Ben Okoro", answer)]
    ]
    topic = {"id": 5, "title": "Ring sizes", "slug": "ring-sizes", "created_at": at(1), "post_stream": {"posts": posts}}
    thread = mail("a", "[ring-dev] Ring sizes", proposal, minute=1, headers="List-Id: <ring-dev.example.org>\n")
    thread += mail("b", "Re: Ring sizes", answer, "Ben Okoro <ben@example.org>", 2, ["a"])
    for text in (json.dumps(topic), thread)[::order]:
        feed(base, text)
    assert [(m.author, m.text) for m in base.show("a@x").messages] == [("ada_q", proposal), ("ben_o", answer)]
    assert column(base, "SELECT count(*) FROM discussions") == [1]


@either_order
def test_one_comment_under_two_names_of_a_repository_is_kept_under_both(base, order):
    moved = pull([comment(1, "bokoro", "Why?")], html_url="https://github.com/example/tern/pull/7", created_at=at(1))
    for text in (pull([comment(1, "bokoro", "Why?")]), moved)[::order]:
        feed(base, text)
    assert rows(base, "SELECT discussion, ref FROM messages WHERE kind = 'comment' ORDER BY ref") == [
        ("example/wren#7", f"{url()}#issuecomment-1"),
        ("example/tern#7", f"{url()}#issuecomment-1~2"),
    ]
