import json

import pytest
from click.testing import CliRunner

from kb.cli import cli
from tests.derive.made_up import decision, derived, feed, key, mail, patch, pull, topics

INLINE = {"path": "lib/map.c", "line": 3}
THREAD = f"{key(1)}#1"


@pytest.fixture
def correct(base):
    feed(
        base,
        pull(1, ("ben", "Use a vector.", INLINE), ("bokoro", "LGTM"), title="qt: Cache it"),
        pull(2, ("ben", "Why?"), title="[GUI] Draw it"),
    )
    return lambda *words: CliRunner().invoke(cli, ["correct", *words, "--db", str(base.path)])


def test_a_decision_is_overruled_with_its_reason(base, correct):
    assert correct("decision", "1", "rejected", "--reason", "Agreed at the meeting").exit_code == 0
    found = decision(base, 1)
    assert (found["decision"], found["basis"], found["evidence"]) == ("rejected", "corrected", "Agreed at the meeting")
    assert base.sql("SELECT DISTINCT decision FROM reviews WHERE discussion = ?", [key(1)]) == [
        {"decision": "rejected"}
    ]


def test_an_outcome_is_overruled(base, correct):
    correct("outcome", THREAD, "deferred")
    assert base.sql("SELECT outcome, basis FROM threads JOIN decisions ON thread = ref") == [
        {"outcome": "deferred", "basis": "corrected"}
    ]


def test_topics_are_replaced_and_folded_with_known_ones(base, correct):
    correct("topic", "1", "Painting, gui")
    assert topics(base, 1) == {"Painting": "corrected", "GUI": "corrected"}


def test_two_topics_become_one_also_for_what_arrives_later(base, correct):
    correct("same-topic", "qt", "GUI")
    feed(base, pull(3, title="Qt: Resize it"))
    assert [topics(base, n) for n in (1, 2, 3)] == [{"GUI": "tag"}] * 3
    assert base.sql("SELECT topic, reviews FROM reviewers_by_topic WHERE reviewer = 'ben'") == [
        {"topic": "GUI", "reviews": 2}
    ]
    assert correct("same-topic", "GUI", "qt").exit_code == 2


def test_two_people_become_one(base, correct):
    correct("same-person", "bokoro", "ben")
    assert base.sql("SELECT reviewer, stance, comments FROM reviews WHERE discussion = ?", [key(1)]) == [
        {"reviewer": "ben", "stance": "approve", "comments": 2}
    ]


@pytest.mark.parametrize(
    "words",
    [
        ("decision", key(1), "withdrawn"),
        ("outcome", THREAD, "declined"),
        ("topic", key(1), "Painting"),
        ("same-topic", "qt", "GUI"),
        ("same-person", "bokoro", "ben"),
    ],
    ids=lambda words: words[0],
)
def test_a_correction_survives_sync_and_rebuild_and_can_be_listed_and_undone(base, correct, words):
    before = derived(base)
    correct(*words)
    after = derived(base)
    assert after != before
    base.sync(embed=False)
    base.rebuild(embed=False)
    assert derived(base) == after
    assert [(each["subject"], each["value"]) for each in json.loads(correct("--json").stdout)] == [words[1:]]
    assert correct("--undo", *words[:2]).exit_code == 0
    assert derived(base) == before
    assert correct().stdout == "No corrections\n"


def test_a_correction_follows_its_discussion_to_a_new_key(base):
    feed(base, mail("two", "Re: [PATCH] spill: reuse slots", "Why?", to="one", minute=9))
    base.correct("decision", "one@example.org", "rejected")
    feed(base, mail("one", "Re: [PATCH] spill: reuse slots", "Ping.", to="p", minute=5), patch("p"))
    assert decision(base, "p")["decision"] == "rejected"
    base.correct("decision", "p@example.org", "closed")
    assert [each.value for each in base.corrections()] == ["closed"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("decision", "1", "landed"), 2, "choose from merged"),
        (("decision", "99", "merged"), 1, "no discussion"),
        (("decision", "1"), 2, "KIND SUBJECT VALUE"),
        (("outcome", "nothing", "open"), 1, "no thread"),
        (("topic", "1", " , "), 2, "a topic has"),
        (("same-topic", "guy", "qt"), 1, "did you mean 'GUI'"),
        (("same-person", "ben", "ben"), 2, "already"),
        (("--undo", "decision", "1"), 1, "no decision correction"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(base, correct, words, status, message):
    result = correct(*words)
    assert result.exit_code == status
    assert message in result.stderr
    assert base.corrections() == []
