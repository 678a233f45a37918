import pytest

from ingest.items import BadInput, Item, Progress
from tests.forge import dumps
from tests.forge.dumps import at, backup, comment, discussed, inline, only, review
from tests.forge.live import Follower, as_in_a_dump

SOURCE = f"github:{dumps.REPOSITORY}"


def test_a_repository_gives_what_its_dump_gives(github):
    closed = {"state": "closed", "closed_at": at(9)}
    github.add(
        discussed(1),
        backup(2, body=None, user=None, comments=[comment(5, 2, user=dumps.user("tidy[bot]", "Bot"))]),
        backup(3, events=[{"event": "closed", "actor": dumps.user("wrenna")}], **closed),
    )
    follower = Follower(SOURCE)
    follower.run()
    assert {number: as_in_a_dump(each) for number, each in follower.records.items()} == {
        number: as_in_a_dump(dumps.record(each)) for number, each in github.pulls.items()
    }
    assert follower.records[3].closed_by.login == "wrenna"


def test_files_and_resolution_come_too(github):
    github.add(discussed(1))
    github.files[1], github.resolved = ["src/wade.c"], {1003}
    (record,) = dumps.parsed(Follower(SOURCE).run())
    assert record.files == ("src/wade.c",)
    assert [each.resolved for each in record.messages if each.kind == "inline"] == [True, True]
    assert set(record.complete) == {"comment", "review", "inline"}


@pytest.mark.parametrize("signed_in", [True, False])
def test_every_nested_list_is_paged(github, monkeypatch, signed_in):
    if not signed_in:
        monkeypatch.delenv("GITHUB_TOKEN")
    threads = [inline(3000 + each) for each in range(130)]
    long = backup(
        comments=[comment(1000 + each) for each in range(205)],
        reviews=[review(2000 + each) for each in range(101)],
        inlines=threads + [inline(4000 + each, in_reply_to_id=3129) for each in range(210)],
        events=[{"event": "committed", "sha": f"{each:040}", "message": "Step"} for each in range(120)],
        labels=[{"name": f"area {each}"} for each in range(101)],
    )
    github.add(long)
    github.files[7] = [f"src/{each}.c" for each in range(250)]
    (record,) = dumps.parsed(Follower(f"{SOURCE}#7").run())
    assert (len(record.labels), len(record.files), len(record.commits)) == (101, 250, 120)
    assert as_in_a_dump(record).messages == as_in_a_dump(dumps.record(long)).messages
    assert len(record.messages) == 1 + 205 + 101 + 340
    assert set(record.complete) == {"comment", "inline", *(["review"] if signed_in else [])}


def test_the_newest_come_first_with_a_total(github):
    github.add(*(backup(number) for number in range(1, 131)))
    events = Follower(SOURCE, issues=False).run()
    assert [each.number for each in dumps.parsed(events)] == list(range(130, 0, -1))
    progress = only(Progress, events)
    assert (progress[0], progress[-1]) == (
        Progress(0, 130, "pull requests"),
        Progress(130, 130, "pull requests"),
    )


def test_a_backfill_interrupted_again_and_again_fetches_nothing_twice(github):
    github.add(*(backup(number) for number in range(1, 131)))
    follower = Follower(SOURCE)
    for _ in range(9):
        follower.run(checkpoints=1)
    assert github.fetched == list(range(130, 0, -1))


def test_what_changes_during_a_backfill_is_not_missed(github):
    github.add(*(backup(number) for number in range(1, 61)))
    follower = Follower(SOURCE)
    follower.run(checkpoints=1)
    github.add(backup(60, title="Renamed", updated_at=at(70)), backup(61))
    follower.run()
    assert follower.records[60].title == "Renamed"
    assert sorted(github.fetched) == [*range(1, 61), 60, 61]


def test_sync_fetches_only_edits_deletions_and_changes_of_state(github):
    github.add(*(discussed(number) for number in range(1, 31)), backup(31))
    follower = Follower(SOURCE)
    follower.run()
    assert only(Item, follower.run()) == []

    github.pulls[3]["comments"].pop()
    github.pulls[3]["pull"]["updated_at"] = at(40)
    github.add(backup(31, state="closed", closed_at=at(41), updated_at=at(41)))
    # GitHub does not always touch a pull request when one of its comments is edited.
    github.pulls[5]["comments"][0] |= {"body": "This cannot overflow.", "updated_at": at(42)}
    assert [each.number for each in dumps.parsed(follower.run())] == [31, 3, 5]
    assert follower.records[31].state == "closed"
    assert sum(each.kind == "inline" for each in follower.records[3].messages) == 1
    assert "This cannot overflow." in [each.text for each in follower.records[5].messages]
    assert only(Item, follower.run()) == []


def test_a_change_that_the_list_shows_late_is_caught_by_the_overlap(github):
    github.add(backup(1), backup(2, updated_at="2024-03-01T12:05:00Z"))
    follower = Follower(SOURCE)
    follower.run()
    github.add(backup(1, title="Late", updated_at="2024-03-01T12:01:00Z"))
    assert [each.title for each in dumps.parsed(follower.run())] == ["Late"]


def test_an_interrupted_sync_does_not_move_the_watermark(github):
    github.add(*(backup(number) for number in range(1, 61)))
    follower = Follower(SOURCE)
    follower.run()
    github.add(*(backup(number, title="New", updated_at=at(100 + number)) for number in range(1, 61)))
    follower.run(checkpoints=1)
    follower.run()
    assert {each.title for each in follower.records.values()} == {"New"}
    assert len(github.fetched) == 120


def test_since_stops_early_but_keeps_an_old_pull_request_that_is_still_active(github):
    github.add(*(backup(number) for number in range(2, 251)), backup(1, updated_at=at(300)))
    events = Follower(SOURCE, since=at(141)[:10]).run()
    assert github.fetched == [1, *range(250, 140, -1)]
    assert only(Progress, events)[0].total == 111


def test_narrowing_fetches_only_what_may_match(github):
    github.add(backup(1, title="[Beak] Sharpen"), backup(2, labels=[{"name": "Beak"}]), *map(backup, (3, 4, 5)))
    github.files = {3: ["Beak/tip.c"], 4: [f"src/{each}.c" for each in range(101)], 5: ["src/wade.c"]}
    Follower(SOURCE, wants=lambda title, labels, files: "Beak" in " ".join([title, *labels, *files])).run()
    # The list shows only the first hundred files of the fourth.
    assert github.fetched == [4, 3, 2, 1]


def test_an_empty_repository_is_followed_from_its_first_pull_request(github):
    follower = Follower(SOURCE)
    assert only(Item, follower.run()) == []
    github.add(backup(1))
    assert len(only(Item, follower.run())) == 1


def test_an_unchanged_pull_request_has_the_same_bytes(github):
    github.add(discussed(7))
    first, second = (only(Item, Follower(f"{SOURCE}#7").run())[0] for _ in range(2))
    assert first.data == second.data
    assert first.seen_at < second.seen_at


def test_one_pull_request_needs_no_token(github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    closing = {"event": "closed", "actor": dumps.user("wrenna")}
    github.add(discussed(7), backup(8, state="closed", closed_at=at(9), events=[closing]))
    for number in (7, 8):
        (record,) = dumps.parsed(Follower(f"{github.server.url}/example/heron/pull/{number}/files").run())
        assert as_in_a_dump(record) == as_in_a_dump(dumps.record(github.pulls[number]))
    assert {call.headers["x-github-api-version"] for call in github.server.calls} == {"2022-11-28"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("github:example/egret", "there is no repository example/egret"),
        (f"{SOURCE}#9", "example/heron has no pull request or issue 9"),
        (f"{dumps.WEB}/pulls?q=is%3Apr+label%3Awading", "a filtered list"),
        ("github:heron", "expected github:OWNER/REPO"),
    ],
)
def test_what_is_not_there_is_named(github, source, cause):
    with pytest.raises(BadInput, match=cause):
        Follower(source).run()
