import json

import pytest

from kb import UsageError
from tests.made_up import BEN, column, comment, feed, mail, patch, pull

DAY = 24 * 60
LIST = (
    mail("early-reply", "Re: whatever", sender=BEN, minute=5, refs=["ring"])
    + patch("ring", title="ring: grow the queue", path="src/ring/queue.c")
    + patch("cache", title="cache: shrink", path="src/cache/lru.c", minute=3 * DAY)
    + mail("cache-reply", "Re: [PATCH] cache: shrink", sender=BEN, minute=4 * DAY, refs=["cache"])
)


def refs(base):
    return sorted(ref.removesuffix("@x") for ref in column(base, "SELECT ref FROM messages"))


@pytest.mark.parametrize(
    "scope", [{"topics": "Ring"}, {"paths": "src/ring"}, {"paths": "**/ring/*.c"}, {"paths": ["none", "queue.c"]}]
)
def test_mail_is_narrowed_by_whole_threads(base, scope):
    report = feed(base, LIST, **scope)
    assert refs(base) == ["early-reply", "ring"]
    assert (report.added, report.ignored, report.already_there) == (2, 2, 0)
    assert base.status().sources[0].inputs == 2


def test_since_drops_older_mail_and_quiet_pull_requests(base):
    active = pull([comment(1, "bokoro", "Still wanted?", 5 * DAY)], updated=5 * DAY)
    feed(base, LIST, active, pull(number=8), since="2024-03-06")
    assert sorted(column(base, "SELECT key FROM discussions")) == ["cache@x", "example/wren#7"]


def test_sync_remembers_the_scope_and_a_second_scope_adds_to_it(base, tmp_path):
    path = tmp_path / "list.mbox"
    path.write_text(LIST)
    base.ingest(path, topics="ring", embed=False)
    path.write_text(
        LIST + mail("late", "Re: other words", minute=9, refs=["ring"]) + patch("net", title="net: new", path="net.c")
    )
    base.sync(embed=False)
    assert refs(base) == ["early-reply", "late", "ring"]
    base.ingest(path, topics="cache", embed=False)
    path.write_text(LIST + patch("ring2", title="ring: more", minute=9 * DAY))
    base.sync(embed=False)
    assert refs(base) == ["cache", "cache-reply", "early-reply", "late", "ring", "ring2"]


def test_project_names_only_what_does_not_name_itself(base):
    feed(base, mail("a"), pull(), project="mine")
    assert sorted(column(base, "SELECT project FROM discussions")) == ["example/wren", "mine"]
    feed(base, mail("a"), project="renamed")
    assert sorted(column(base, "SELECT project FROM discussions")) == ["example/wren", "renamed"]


def test_a_date_that_is_none_is_refused(base):
    with pytest.raises(UsageError, match="takes a date"):
        feed(base, LIST, since="last week")


def test_a_reply_in_one_file_is_kept_for_a_patch_in_a_later_one(base):
    feed(base, mail("reply", "Re: other words", sender=BEN, minute=5, refs=["ring"]), patch("ring"), paths="ring.c")
    assert refs(base) == ["reply", "ring"]


@pytest.mark.parametrize("named_at_once", [True, False])
def test_project_and_number_make_a_pull_requests_key(base, tmp_path, named_at_once):
    dump = tmp_path / "dump"
    review = {"id": "PRR_1", "author": {"login": "cmarsh"}, "state": "APPROVED", "submittedAt": "2024-04-01T09:00:00Z"}
    dump.write_text(json.dumps({"number": 7, "title": "Grow the queue", "reviews": [review]}))
    feed(base, pull([comment(1, "bokoro", "Still wanted?")]))
    if not named_at_once:
        base.ingest(dump, embed=False)
    base.ingest(dump, project="example/wren", embed=False)
    for _ in range(2):
        assert column(base, "SELECT key FROM discussions") == ["example/wren#7"]
        assert column(base, "SELECT author FROM messages ORDER BY 1") == ["aquill", "bokoro", "cmarsh"]
        base.rebuild(embed=False)


def test_options_that_are_no_unicode_are_stored_all_the_same(base):
    feed(base, patch("ring"), project="caf\udce9", topics=["ring", "\udcff"], paths=["ring.c", "\udcff"])
    assert column(base, "SELECT project FROM discussions") == ["caf?"]


def issue(number):
    return json.dumps({"reviewkb": 1, "kind": "issue", "key": f"example/wren#{number}", "body": "It hangs."}) + "\n"


def test_issues_are_taken_unless_refused_and_sync_remembers(base, tmp_path):
    path = tmp_path / "dump.jsonl"
    path.write_text(issue(1))
    assert base.ingest(path, issues=False, embed=False).ignored == 1
    base.sync(embed=False)
    assert column(base, "SELECT key FROM discussions") == []
    base.ingest(path, embed=False)
    assert column(base, "SELECT kind FROM discussions") == ["issue"]


def test_a_link_pattern_reaches_stored_mail_and_is_remembered(base, tmp_path):
    path = tmp_path / "list.mbox"
    path.write_text(mail("a"))
    base.ingest(path, embed=False)
    base.ingest(path, link_pattern="https://lists.example.org/m/{id}", embed=False)
    path.write_text(mail("a") + mail("b", minute=1, refs=["a"]))
    base.sync(embed=False)
    base.rebuild(embed=False)
    assert column(base, "SELECT url FROM messages ORDER BY 1") == [f"https://lists.example.org/m/{n}@x" for n in "ab"]
    with pytest.raises(UsageError, match="is a URL"):
        base.ingest(path, link_pattern="javascript:{id}")


def test_a_later_since_adds_no_scope(base, tmp_path):
    path = tmp_path / "list.mbox"
    path.write_text(LIST)
    for since in ("2024-03", "7d"):
        base.ingest(path, since=since, embed=False)
    assert column(base, "SELECT json_array_length(options, '$.scopes') FROM sources") == [1]
