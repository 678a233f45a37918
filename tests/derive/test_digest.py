import pytest

from kb.errors import NotFound
from kb.queries.digest import digest
from tests.derive.made_up import feed, key, patch, pull, reply

BODY = "## Summary\n\nThe register map is rebuilt each time. This PR caches the **map** per loop nest.\n\n- [x] Done"


def thread(first, line, point, *answers):
    where = {"path": "lib/map.c", "line": line}
    return [("ben", point, where), *((who, text, {"parent": first, **where}) for who, text in answers)]


@pytest.fixture
def reviewed(base):
    says = [
        *thread(1, 10, "Please use a vector here.", ("ana", "I'd rather keep it as is."), ("ben", "Never mind.")),
        *thread(4, 20, "This could be sorted once.", ("ana", "I will leave that for a follow-up.")),
        *thread(6, 30, "This lock must be held for the whole walk."),
        ("ana", "I'll document the cache in a separate PR."),
        ("cy", "Thanks! LGTM"),
    ]
    feed(
        base,
        pull(1, *says, title="[Map] Cache the map", body=BODY),
        pull(2, ("ben", "NACK. Two maps would drift apart."), title="[Map] Copy it", state="closed", closed_by="ben"),
        pull(3, ("di", "It leaks.", {"verdict": "changes_requested"}), title="[Map] Share it", body="Replaces #2"),
    )
    return base


def test_a_digest_is_made_of_quoted_sentences(reviewed):
    found = digest(reviewed.connection, key(1))
    assert found.proposal.text == "This PR caches the map per loop nest."
    assert (found.decision.decision, found.decision.evidence.author) == ("approved", "cy")
    assert [each.reviewer for each in found.reviewers] == ["cy", "ben"]
    assert [point.raised.text for point in found.declined] == ["Please use a vector here."]
    assert [point.answer.text for point in found.follow_ups] == [
        "I will leave that for a follow-up.",
        "I'll document the cache in a separate PR.",
    ]
    assert [(point.path, point.raised.ref) for point in found.open] == [("lib/map.c", f"{key(1)}#6")]


def test_a_digest_names_related_discussions_from_both_ends(reviewed):
    ends = [digest(reviewed.connection, key(number)).related for number in (2, 3)]
    assert [(each.relation, each.key) for (each,) in ends] == [("superseded by", key(3)), ("supersedes", key(2))]


def test_a_request_that_was_met_or_taken_back_is_no_open_objection(base):
    says = [
        *thread(1, 10, "Please use a vector here.", ("ana", "It must stay sorted."), ("ben", "Never mind, leave it.")),
        ("cy", "Please add a test for this.", {"path": "lib/map.c", "line": 20}),
        ("ana", "Done.", {"parent": 4, "path": "lib/map.c", "line": 20}),
        ("di", "Please take the lock here.", {"path": "lib/map.c", "line": 30}),
    ]
    feed(base, pull(1, *says))
    assert base.sql("SELECT stance FROM reviews WHERE reviewer = 'ben'") == [{"stance": "none"}]
    assert base.sql("SELECT reviewer FROM open_objections") == [{"reviewer": "di"}]


def test_the_points_of_one_mail_keep_its_order(base):
    asked = [f"Why is slot {number} not checked here?" for number in range(12)]
    review = "\n\n".join(f"> Slot {number} is never freed.\n\n{text}" for number, text in enumerate(asked))
    feed(base, patch("p"), reply("p", review))
    for row in (threads := base.sql("SELECT ref, discussion FROM threads")):
        base.correct("outcome", row["ref"], "open")
    assert [point.raised.text for point in digest(base.connection, threads[0]["discussion"]).open] == asked


def test_an_unknown_discussion_has_no_digest(reviewed):
    with pytest.raises(NotFound):
        digest(reviewed.connection, key(99))


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        (
            "SELECT promised_by, thread IS NULL FROM follow_ups",
            [("ana", 1), ("ana", 0)],
        ),
        ("SELECT discussion, reason FROM dropped_proposals", [(key(2), "NACK. Two maps would drift apart.")]),
        ("SELECT reviewer, objection FROM open_objections WHERE discussion LIKE '%#3'", [("di", "It leaks.")]),
        ("SELECT topic, reviewer, reviews FROM reviewers_by_topic LIMIT 2", [("Map", "ben", 2), ("Map", "cy", 1)]),
        (
            "SELECT first_review_at, days_to_decision FROM review_times ORDER BY 1 DESC LIMIT 1",
            [("2024-01-04T09:01:00Z", 0.0)],
        ),
    ],
)
def test_views(reviewed, query, rows):
    assert [tuple(row.values()) for row in reviewed.sql(query)] == rows
