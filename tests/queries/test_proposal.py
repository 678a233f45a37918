import pytest

from kb.queries.proposal import statement

TITLE = "spill: Reuse stack slots"
PROBLEM = "Stack slots are never freed, so frames grow."


@pytest.mark.parametrize(
    "sentence",
    [
        "This patch reuses a stack slot once its value is dead.",
        "Reuse the stack slots of dead values.",
        "So share stack slots between values that never overlap.",
        "As most values die early, reuse their stack slots in later blocks.",
        "I propose that dead values give their stack slots back.",
    ],
)
def test_the_sentence_that_proposes_is_taken_from_after_the_problem(sentence):
    assert statement("patch", TITLE, f"Hi all,\n\n{PROBLEM} {sentence}\n\nThanks!") == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "This patch reuses stack slots.",
        "This PR applies the same pattern to more stack slots.",
        "Also rename the stack slots of the allocator.",
        "This PR adds a changelog entry.",
        "Tested with ten thousand stack slots.",
        "This allows smaller stack slots in leaf functions.",
        "- Rename the table of stack slots",
        "Reuse stack slots in these places:",
    ],
)
def test_the_title_beats_a_side_change_an_effect_or_half_a_thought(sentence):
    assert statement("patch", TITLE, f"{PROBLEM}\n\n{sentence}") == TITLE


@pytest.mark.parametrize(
    ("kind", "title"),
    [
        ("pull_request", "Update README.md"),
        ("pull_request", "fix(spill): frames are too large"),
        ("pull_request", "Eager spilling prevents vectorization"),
        ("pull_request", "Update spill_slots.c"),
        ("patch", "spill fixes for 2.1"),
        ("issue", "Crash when frames grow"),
        ("thread", "Use of stack slots"),
    ],
)
def test_nothing_is_shown_where_nothing_is_proposed(kind, title):
    assert statement(kind, title, PROBLEM) is None


def test_an_issue_or_a_thread_can_propose():
    assert statement("issue", "Add a slot allocator", PROBLEM) == "Add a slot allocator"
    assert statement("thread", "Frames", "I suggest we drop the old allocator.").startswith("I suggest")


def test_a_remedy_is_quoted_with_the_problem_that_it_points_at():
    both = f"{PROBLEM} Fix this by keeping a free list."
    assert statement("patch", TITLE, both) == both
