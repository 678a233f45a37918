import json

import pytest

from kb.errors import NotFound
from tests.advice.history import DAY, diff, merged, reviewed
from tests.made_up import ADA, BEN, at, comment, feed, mail, patch, pull, url

RING = "Grow the ring buffer without locking"


def named(found):
    return [each.name for each in found.reviewers]


@pytest.fixture
def team(base):
    """One person knows the ring; another is busier, elsewhere."""
    rings = [reviewed(day, f"Resize the ring buffer, step {day}", "bokoro", day, "src/ring.c") for day in (1, 2)]
    docs = [reviewed(day, f"Reword chapter {day} of the manual", "cmarsh", day, "doc/manual.md") for day in range(3, 9)]
    feed(base, *rings, *docs)
    return base


@pytest.mark.parametrize(
    "change",
    [RING, diff(), "src/ring.c", "./src/ring.c src/other.c", "src/", "ring.c", "src/*.c", "/home/ada/wren/src/ring.c"],
)
def test_the_one_who_knows_the_area_comes_first(team, change):
    assert named(team.reviewers(change, author="aquill"))[0] == "bokoro"


def test_each_comes_with_the_reviews_that_show_why(team):
    (person,) = team.reviewers("src/ring.c", author="aquill").reviewers
    assert [(each.url, each.role, each.comments, each.paths) for each in person.reviews] == [
        (f"{url(number)}#discussion_r{number}", "reviewer", 1, ("src/ring.c",)) for number in (2, 1)
    ]
    assert (person.score, person.last_active_at) == (1, at(2 * DAY + 60))


def test_who_wrote_related_work_is_named_as_its_author(team):
    people = {each.name: each for each in team.reviewers("src/ring.c").reviewers}
    assert {each.role for each in people["aquill"].reviews} == {"author"}


def test_the_file_s_own_history_outweighs_newer_work_beside_it(base):
    beside = [reviewed(day, "Log more", "cmarsh", day, "src/log.c") for day in range(700, 710)]
    active = [reviewed(day, "Reword a chapter", "bokoro", day) for day in range(690, 700)]
    feed(base, *beside, *active, reviewed(1, RING, "bokoro", 1, "src/ring.c"))
    assert named(base.reviewers("src/ring.c", author="aquill")) == ["bokoro", "cmarsh"]


def test_a_new_file_goes_to_those_who_know_its_folder(team):
    assert named(team.reviewers(diff(path="doc/faq.md", function=""), author="aquill")) == ["cmarsh"]


def test_recent_work_counts_more(base):
    old = [reviewed(day, RING, "bokoro", day, "src/ring.c") for day in (1, 2)]
    feed(base, *old, reviewed(3, RING, "cmarsh", 300, "src/ring.c"))
    assert named(base.reviewers(RING, author="aquill")) == ["cmarsh", "bokoro"]
    assert named(base.reviewers(RING, author="aquill", until=at(200 * DAY))) == ["bokoro"]


def test_those_long_gone_are_left_out_by_the_history_s_own_clock(base):
    feed(base, reviewed(1, RING, "bokoro", 1), reviewed(2, "Reword a chapter", "cmarsh", 500))
    found = base.reviewers(RING, author="aquill")
    assert (named(found), "silent for over 365 days" in found.notices[0]) == ([], True)
    assert named(base.reviewers(RING, author="aquill", until=at(400 * DAY))) == ["bokoro"]


def test_a_comment_long_after_the_end_is_no_review(base):
    talk = [comment(1, "bokoro", "Why so large?"), comment(2, "passerby", "Nice ring buffer, friend.", 200 * DAY)]
    feed(base, pull(talk, updated=200 * DAY, title=RING, **merged()))
    assert named(base.reviewers(RING, author="aquill")) == ["bokoro"]


def test_one_fresh_comment_does_not_outweigh_a_regular(base):
    regular = [reviewed(day, "Reword a chapter", "bokoro", day) for day in range(3, 20)]
    feed(base, *regular, reviewed(1, RING, "bokoro", 1), reviewed(2, RING, "passerby", 25))
    assert named(base.reviewers(RING, author="aquill")) == ["bokoro", "passerby"]


def test_bots_are_left_out_as_reviewers_and_as_authors(base):
    robot = json.loads(reviewed(2, RING, "lint[bot]", 2, author="bump[bot]"))
    feed(base, reviewed(1, RING, "bokoro", 1), json.dumps(robot))
    assert sorted(named(base.reviewers(RING))) == ["aquill", "bokoro"]


def test_a_stored_discussion_lends_neither_its_author_nor_its_own_reviewers(team):
    feed(team, reviewed(20, RING, "dlind", 9, "src/ring.c"))
    assert named(team.reviewers("example/wren#20"))[0] == "bokoro"
    assert not {"aquill", "dlind"} & set(named(team.reviewers("example/wren#20")))


@pytest.mark.parametrize(("sender", "left"), [(ADA, "Ben Okoro"), (BEN, "Ada Quill")])
def test_a_patch_names_its_own_author(base, sender, left):
    feed(base, patch("p") + mail("r", "Re: [PATCH] ring: grow the queue", "Why so large?", BEN, 5, ["p"]))
    assert named(base.reviewers(patch("q", sender=sender))) == [left]


def test_meaning_is_used_once_there_are_vectors(base, fake_models):
    feed(base, reviewed(1, "Replace the mutex", "bokoro", 1), reviewed(2, "Reword a chapter", "cmarsh", 1))
    assert named(base.reviewers("lock contention")) == []
    base.embed()
    assert named(base.reviewers("lock contention", author="aquill"))[0] == "bokoro"


def test_a_rename_only_diff_still_names_its_files(team):
    change = (
        "diff --git a/src/ring.c b/lib/ring.c\nsimilarity index 100%\nrename from src/ring.c\nrename to lib/ring.c\n"
    )
    assert named(team.reviewers(change, author="aquill"))[0] == "bokoro"


def test_nothing_related_is_said(team):
    assert team.reviewers("zebra crossing").notices == ("Nobody else has reviewed or written anything like it.",)
    assert named(team.reviewers(RING, until="2001")) == []


def test_an_unknown_author_is_an_error(team):
    with pytest.raises(NotFound, match="did you mean aquill"):
        team.reviewers(RING, author="aquil")


@pytest.mark.parametrize(
    "change",
    ["asdf qwer zxcv", "bake a plum cake with a ring of almonds", "src/Main.java", "kernel/trace/ring_buffer.c"],
)
def test_nobody_is_named_without_related_work(team, fake_models, change):
    team.embed()
    assert named(team.reviewers(change)) == []


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        (RING, "description", "Read as a description."),
        (diff(), "diff", "Read as a diff of 1 path."),
        ("src/new.c", "paths", "Read as 1 path. No stored review is known to touch it."),
        ("#2", "discussion", "Read as the discussion example/wren#2, leaving out aquill."),
    ],
)
def test_it_says_how_the_input_was_read(team, change, kind, words):
    found = team.reviewers(change)
    assert (found.read_as, found.reading) == (kind, words)


def test_it_stays_within_the_change_s_project(team):
    feed(team, reviewed(1, "Resize the ring tones", "dlind", 8, "src/tone.c").replace("example/wren", "example/tern"))
    for change in ("example/wren#2", "src/ring.c", "Resize the ring buffer"):
        found = team.reviewers(change, author="aquill")
        assert (found.project, named(found)) == ("example/wren", ["bokoro"]), change
    assert named(team.reviewers("Resize the ring buffer", author="aquill", project="example/tern")) == ["dlind"]
