from kb.render import digest
from tests.derive.made_up import feed, key, patch, pull


def shown(base, name):
    return [line.text for line in digest.lines(base.show(name))]


def test_a_version_says_where_it_stands_before_anything_else(base):
    feed(base, patch("one"), patch("two", version=2, day=1), patch("three", version=3, day=2))
    lines = shown(base, "two@example.org")
    assert lines[lines.index("") + 1].startswith("version 2 of 3; v3 ")


def test_an_issue_has_an_opening_and_replies_and_no_reviewers(base):
    says = ("ben", "The map is freed twice, once in each pass."), ("ana", "I see."), ("cho", "It works again for me.")
    feed(base, pull(1, *says, kind="issue", title="Crash on exit", body="Hi,\n\nIt crashes when the pass ends."))
    assert shown(base, key(1))[-4:] == [
        'Opens with: "It crashes when the pass ends."',
        "State: open",
        f'First reply: ben: "{says[0][1]}"',
        f'Last reply: cho: "{says[2][1]}"',
    ]


def test_a_title_that_the_platform_cut_is_quoted_whole(base):
    feed(base, pull(1, title="Reuse the stack slots of val…", body="…ues that are dead\n\nFrames grow."))
    assert base.show(key(1)).digest.proposal.text == "Reuse the stack slots of values that are dead"


def test_no_words_are_printed_twice(base):
    objection = "NACK. Please drop the cache, since it hides the real cost."
    feed(base, pull(1, ("ben", objection), state="closed", closed_by="ben"))
    text = "\n".join(shown(base, key(1)))
    assert (text.count("Cache the register map"), text.count("hides the real cost")) == (1, 1)


def test_a_tools_words_are_no_evidence(base):
    feed(base, pull(1, state="merged"), pull(2, title="Revert the cache", body=f"Reverts {key(1)}", state="merged"))
    decided = base.show(key(1)).digest.decision
    assert (decided.decision, decided.evidence.text) == ("reverted", None)
