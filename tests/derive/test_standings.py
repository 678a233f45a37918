import pytest

from tests.derive.made_up import at, decision, feed, mail, patch, pull, reply, series

OLD, NEW = "1a2b3c4d" * 5, "9f8e7d6c" * 5
APPROVED = {"verdict": "approved"}
BLOCKED = {"verdict": "changes_requested"}
REQUEST = "Please add a test for the empty map, since this crashes on it."
NACK = "NACK. The map changes too often for a cache to pay."
SIGN_OFF = "Reviewed-by: Ben Okoro <ben@example.org>"
THREE = ["spill: count slots", "spill: reuse slots", "spill: free slots"]
OPENED = {"sha": OLD, "created_at": at(1).isoformat()}
UNCHANGED = {"revisions": [OPENED]}
PUSHED = {"revisions": [OPENED, {"sha": NEW, "created_at": at(1, 30).isoformat()}]}
LATER = {"created_at": at(1, 40).isoformat()}


def vote(value, label="Code-Review"):
    return {"votes": [{"label": label, "value": value}]}


def standing(base):
    (row,) = base.sql("SELECT stance, waits_on FROM reviews WHERE reviewer IN ('ben', 'Ben Okoro')")
    return tuple(filter(None, row.values()))


# Each case: what is said, the pull request's fields, Ben's standing with whom it waits on, and the decision.
PULLS = {
    "a request": ([("ben", REQUEST)], UNCHANGED, ("changes", "author"), "changes_requested"),
    "a request, then a push": ([("ben", REQUEST)], PUSHED, ("addressed",), "undecided"),
    "a request after the push": ([("ben", REQUEST, LATER)], PUSHED, ("changes", "author"), "changes_requested"),
    "a request that was met": ([("ben", REQUEST), ("ana", "Done.")], {}, ("addressed",), "undecided"),
    "a request that was only promised": (
        [("ben", REQUEST), ("ana", "I'll add one.")], UNCHANGED, ("changes", "author"), "changes_requested",
    ),
    "a request that was answered": (
        [("ben", REQUEST), ("ana", "The map is never empty.")], UNCHANGED, ("none",), "undecided",
    ),
    "a request that a merge overtook": ([("ben", REQUEST, BLOCKED)], {"state": "merged"}, ("addressed",), "merged"),
    "a block that the author disputes": (
        [("ben", REQUEST, BLOCKED), ("ana", "The map is never empty.")], UNCHANGED,
        ("changes", "reviewer"), "changes_requested",
    ),
    "a block when it is closed": ([("ben", REQUEST, BLOCKED)], {"state": "closed"}, ("changes",), "rejected"),
    "closing it with a reason": (
        [("ben", "Thanks, however this file is generated.")], {"state": "closed", "closed_by": "ben"},
        ("reject",), "rejected",
    ),
    "a matter of looks": ([("ben", "Please fix the indentation here.")], UNCHANGED, ("none",), "undecided"),
    "a wish for a backport": ([("ben", "Please backport this to 2.1.")], UNCHANGED, ("none",), "undecided"),
    "a nit": ([("ben", "nit: please rename this")], UNCHANGED, ("none",), "undecided"),
    "a veto outlasts a push": ([("ben", NACK)], PUSHED, ("reject", "reviewer"), "undecided"),
    "a veto outlasts a merge": ([("ben", NACK)], {"state": "merged"}, ("reject",), "merged"),
    "a NACK of one part, then a push": ([("ben", "NACK on the new flag.")], PUSHED, ("addressed",), "undecided"),
    "a request for next time": ([("ben", "Next time, please add a test.")], UNCHANGED, ("none",), "undecided"),
    "a request let go": ([("ben", REQUEST), ("ben", "Never mind, it has one.")], {}, ("none",), "undecided"),
    "no wish to block": (
        [("ben", "I don't see the point of this, but I won't block it.")], {}, ("none",), "undecided",
    ),
    "an account of a fix": (
        [("ben", "I found a way to undo the move, and it passes now.")], {}, ("none",), "undecided",
    ),
    "a veto taken back": ([("ben", NACK), ("ben", "I withdraw my NACK.")], {}, ("none",), "undecided"),
    "a sign-off, then a push": ([("ben", "LGTM")], PUSHED, ("stale",), "undecided"),
    "a sign-off given again": ([("ben", "LGTM"), ("ben", "Still LGTM", LATER)], PUSHED, ("approve",), "approved"),
    "a late sign-off of the old commit": ([("ben", f"ACK {OLD[:9]}", LATER)], PUSHED, ("stale",), "undecided"),
    "a sign-off of the head": ([("ben", f"ACK {NEW[:9]}")], PUSHED, ("approve",), "approved"),
    "a stranger's click": ([("ben", "", APPROVED | {"association": "none"})], {}, ("none",), "undecided"),
    "a member's click": ([("ben", "", APPROVED | {"association": "member"})], {}, ("approve",), "approved"),
    "+2": ([("ben", "", vote(2))], {}, ("approve",), "approved"),
    "+1": ([("ben", "LGTM", vote(1))], {}, ("concept",), "undecided"),
    "-1": ([("ben", "", vote(-1))], UNCHANGED, ("changes", "author"), "changes_requested"),
    "-2": ([("ben", "", vote(-2))], UNCHANGED, ("reject", "author"), "changes_requested"),
    "-2, then +1": ([("ben", "", vote(-2)), ("ben", "", vote(1))], {}, ("concept",), "undecided"),
    "a vote taken back": ([("ben", "", vote(2)), ("ben", "", vote(0))], {}, ("none",), "undecided"),
    "another label's vote": ([("ben", "", vote(2, "Commit-Queue"))], {}, ("none",), "undecided"),
}  # fmt: skip


@pytest.mark.parametrize(("says", "fields", "expected", "decided"), PULLS.values(), ids=PULLS)
def test_a_standing_follows_what_happened_since(base, says, fields, expected, decided):
    feed(base, pull(1, *says, **fields))
    assert (standing(base), decision(base, 1)["decision"]) == (expected, decided)
    assert len(base.sql("SELECT * FROM open_objections")) == (expected[1:] == ("author",))


def test_a_sign_off_names_its_revision(base):
    feed(base, pull(1, ("ben", "LGTM"), ("cy", "LGTM", LATER), **PUSHED))
    assert base.sql("SELECT revision FROM reviews ORDER BY reviewer") == [{"revision": 1}, {"revision": 2}]


def test_a_block_without_words_is_quoted_from_its_inline_comments(base):
    feed(base, pull(1, ("ben", REQUEST, {"path": "lib/map.c", "line": 3}), ("ben", "", BLOCKED)))
    assert base.sql("SELECT objection FROM open_objections") == [{"objection": REQUEST}]
    assert decision(base, 1)["basis"] == "platform"


def test_spam_and_issues_have_no_reviews(base):
    feed(base, pull(1, ("ben", "LGTM", {"hidden": "spam"})), pull(2, ("ben", NACK), kind="issue"))
    assert base.sql("SELECT * FROM reviews") == []
    assert {decision(base, number)["decision"] for number in (1, 2)} == {"undecided"}


def test_a_mail_without_words_overturns_nothing(base):
    feed(base, patch("p"), reply("p", SIGN_OFF), reply("p", "> Slots are never freed.", minute=90))
    assert (standing(base), decision(base, "p")["decision"]) == (("approve",), "approved")


def test_an_answer_to_another_reviewer_asks_nothing_of_the_author(base):
    feed(base, patch("p"), reply("p", "How do I try it?", "Cy Lund"), reply("re-p-60", REQUEST, minute=90))
    assert standing(base) == ("none",)


def test_a_relayed_dismissal_lifts_the_only_block(base):
    url = "https://github.com/example/tern/pull/1"
    bodies = [
        f"https://github.com/ana created {url}\n\nIt is rebuilt on every call.",
        f"https://github.com/ben requested changes to this pull request.\n\n{url}",
        f"https://github.com/cy dismissed {url}",
    ]
    mails = [mail(f"m{n}", "Cache (PR #1)", body, who="Cy via tern-commits", minute=n) for n, body in enumerate(bodies)]
    feed(base, *mails[:2])
    assert decision(base, 1)["decision"] == "changes_requested"
    feed(base, mails[2])
    assert decision(base, 1)["decision"] == "undecided"


def test_the_next_version_addresses_a_request_whichever_comes_first(base):
    feed(base, patch("p"), reply("p", REQUEST))
    assert standing(base) == ("changes", "author")
    feed(base, patch("q", version=2, day=2))
    assert standing(base) == ("addressed",)


@pytest.mark.parametrize(
    "line",
    [
        "Approved-By: Ben Okoro <ben@example.org>",
        "Reviewed-and-tested-by: Ben Okoro <ben@example.org>",
        "Reviewed by: Ben Okoro <ben@example.org>",
        "acked-by: Ben Okoro",
    ],
)
def test_trailers_count_in_their_variants(base, line):
    feed(base, patch("p"), reply("p", line))
    assert decision(base, "p")["decision"] == "approved"


@pytest.mark.parametrize(
    ("words", "rest"),
    [
        (f"For patches 1-2:\n\n{SIGN_OFF}", ["p3"]),
        (f"Patches 1 and 3 look fine.\n\n{SIGN_OFF}", ["p2"]),
        (f"{SIGN_OFF} # 2, 3", ["p1"]),
        (f"For the first two patches:\n{SIGN_OFF}", ["p3"]),
        (f"The first two are\n{SIGN_OFF}", ["p3"]),
        (f"All but the last one:\n{SIGN_OFF}", ["p3"]),
        (f"1/3 and 2/3 are\n{SIGN_OFF}", ["p3"]),
        (f"For the series, except patch 2:\n\n{SIGN_OFF}", ["p2"]),
    ],
)
def test_a_trailer_counts_only_for_the_patches_that_it_names(base, words, rest):
    feed(base, *series("p", THREE), reply("p", words))
    assert decision(base, "p")["decision"] == "undecided"
    feed(base, *(reply(name, SIGN_OFF, minute=90) for name in rest))
    assert decision(base, "p")["decision"] == "approved"


def test_co_authors_are_no_reviewers(base):
    cover, first, _ = series("p", THREE[:2])
    credit = "Co-developed-by: Di Park <di@example.org>"
    second = mail("p2", f"[PATCH 2/2] {THREE[1]}", credit, who="Cy Lund", minute=2, to="p", path="lib/2.c")
    feed(base, cover, first, second, reply("p", "Looks good to me.", "Di Park"))
    assert base.sql("SELECT * FROM reviews") == []


@pytest.mark.parametrize(
    "words", ["Reviewed-by: Di Park <di@example.org>", f"I withdraw my\n{SIGN_OFF}\nas it crashes."]
)
def test_a_trailer_that_is_passed_on_or_taken_back_signs_nothing_off(base, words):
    feed(base, patch("p"), reply("p", words))
    assert decision(base, "p")["decision"] != "approved"
