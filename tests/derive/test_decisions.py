import pytest

from kb.text import phrases, tokens
from tests.derive.made_up import decision, feed, key, mail, patch, pull, reply, series

ROBOT = {"login": "queue[bot]", "bot": True}
APPROVED = {"verdict": "approved"}
BLOCKED = {"verdict": "changes_requested"}
INLINE = {"path": "lib/map.c", "line": 3}
NACK = "NACK. The map changes too often for a cache to pay."
SIGN_OFF = "Reviewed-by: Ben Okoro <ben@example.org>"
TWO = ["spill: count slots", "spill: reuse slots"]


def closed(by, *says, **fields):
    return {"says": says, "state": "closed", "closed_by": by, **fields}


def still_open(*says, **fields):
    return {"says": says, **fields}


# Each case: the pull request, its decision, and words that its evidence must hold.
PULLS = {
    "platform outranks prose": (closed("ben", ("ben", NACK), state="merged"), "merged", None),
    "merge queue's title": (closed(ROBOT, title="[Merged by Bors] - Cache it"), "merged", None),
    "merge queue's comment": (
        closed(ROBOT, (ROBOT, "Pull request successfully merged into main.")), "merged", "successfully",
    ),
    "merged by hand": (closed("ben", ("ben", "Rebased and merged via 1a2b3c4d.")), "merged", "1a2b3c4d"),
    "merged into another": (closed("ana", ("ana", "Merged into #900")), "superseded", "#900"),
    "in favour of": (closed("ana", ("ana", "Closing in favour of #900.")), "superseded", "#900"),
    "picked up afterwards": (
        closed("ben", ("cy", "Picked up in #900", {"created_at": "2025-06-01T00:00:00Z"})), "superseded", "#900",
    ),
    "a wish names no successor": (closed("ben", ("cy", "Maybe this could be combined with #900")), "closed", None),
    "withdrawn with its reason": (
        closed("ana", ("ana", "Closing. The profile shows that it saves nothing.")), "withdrawn", "saves nothing",
    ),
    "withdrawn and closed by another": (
        closed("ben", ("ana", "I no longer have time for this.")), "withdrawn", "no longer have time",
    ),
    "rejected with its reason": (closed("ben", ("ben", NACK)), "rejected", "changes too often"),
    "rejected politely": (
        closed("ben", ("ben", "Thanks, however this file is generated.")), "rejected", "is generated",
    ),
    "closed in silence after a NACK": (closed("ana", ("ben", NACK)), "rejected", "changes too often"),
    "one NACK against two sign-offs": (
        closed("ana", ("ben", NACK), ("cy", "LGTM"), ("di", "LGTM")), "closed", None,
    ),
    "a lapse is no rejection": (closed("ben", ("ben", "Closing due to inactivity.")), "closed", "inactivity"),
    "a long wait is no rejection": (closed("ben", ("ben", "Closing, this is taking too long.")), "closed", "too long"),
    "closed in silence": (closed("ana"), "closed", None),
    "superseded by nothing named": (closed("ben", ("ben", "Superseded.")), "superseded", "Superseded"),
    "a NACK's citation is its reason": (
        closed("ben", ("ben", "NACK. This goes against the design implemented in #900.")), "rejected", "design",
    ),
    "a merge that the forge missed": (
        closed("ben", ("ben", "GitHub did not detect the merge, closing.")), "merged", "detect",
    ),
    "abandoned": (closed("ana", state="abandoned"), "withdrawn", None),
    "abandoned with its reason": (
        closed("ana", ("ana", "The profile shows that it saves nothing."), state="abandoned"), "withdrawn", "profile",
    ),
    "abandoned is not merged": (closed("ana", ("ana", "Merged as 1a2b3c4d."), state="abandoned"), "withdrawn", None),
    "abandoned by another for silence": (
        closed("ben", ("ben", "Abandoned due to inactivity."), state="abandoned"), "closed", "inactivity",
    ),
    "the author gives way": (
        closed("ana", ("ben", "I don't think this is worth the complexity."), ("ana", "Ok.")), "rejected", "worth",
    ),
    "the author agrees with an argument": (
        closed("ana", ("ben", "Callers rely on a fresh map after a reload."), ("ana", "Good point, closing.")),
        "rejected", "fresh map",
    ),
    "an objection that others outvoted": (
        closed("ana", ("ben", "This is overkill."), ("cy", "LGTM"), ("ana", "I have no time to finish it.")),
        "withdrawn", "no time",
    ),
    "the reason before a bare closing": (
        closed("ana", ("ana", "The profile shows that it saves nothing."), ("ana", "Closing.")), "withdrawn", "profile",
    ),
    "a closer's argument in no set phrase": (
        closed("ben", ("ben", "The map comes from the target description at build time.")), "rejected", "target",
    ),
    "a closer who turns to other work": (
        closed("ben", ("ben", "The loader in #900 has full control over the map.")), "closed", "loader",
    ),
    "a closer who speaks to a bystander": (
        closed("ben", ("ben", "@cy The nightly job was restarted an hour ago.")), "closed", "nightly",
    ),
    "a closer's remark after a sign-off": (
        closed("ben", ("cy", "LGTM"), ("ben", "The other points are for the next round.")), "closed", "next round",
    ),
    "a closer who has it already": (
        closed("ben", ("ben", "I merged a similar fix from the release branch.")), "closed", "similar",
    ),
    "squashed into a Gerrit change": (
        closed("ben", ("ben", f"Squashed into I{'1a2b' * 10}"), state="abandoned"), "superseded", "Squashed",
    ),
    "a bystander's work in another repository": (
        closed("ben", ("cy", "I created a PR there: example/egret#12")), "closed", None,
    ),
    "a closer who wants it in another shape": (
        closed("ben", ("ben", "Please open a new pull request against main.")), "closed", "against main",
    ),
    "closed, perhaps by a merge": (
        closed(None, ("ben", "That check is unnecessary, but it is fine."), closed_at=None), "closed", None,
    ),
    "signed off": (still_open(("ben", "LGTM")), "approved", "LGTM"),
    "the author cannot approve": (still_open(("ana", "LGTM")), "undecided", None),
    "a bare +1 decides nothing": (still_open(("ben", "+1")), "undecided", None),
    "a later verdict outranks": (
        still_open(("ben", "Not yet.", BLOCKED), ("ben", "Good now.", APPROVED)), "approved", "Good now",
    ),
    "a later block outranks": (
        still_open(("ben", "Fine.", APPROVED), ("ben", "It leaks.", BLOCKED)), "changes_requested", "leaks",
    ),
    "a nit cancels nothing": (
        still_open(("ben", "LGTM"), ("ben", "nit: please rename this"), ("ben", "Please add a const.", INLINE)),
        "approved", "LGTM",
    ),
    "chat cancels nothing": (still_open(("ben", "LGTM"), ("ben", "Thanks for waiting!")), "approved", "LGTM"),
    "a block holds against another's sign-off": (
        still_open(("ben", "It leaks.", BLOCKED), ("cy", "LGTM")), "changes_requested", "leaks",
    ),
    "a request that the author has met": (
        still_open(("ben", "Please add a test."), ("ana", "Added one.")), "undecided", None,
    ),
    "still open after a NACK": (still_open(("ben", NACK)), "undecided", "changes too often"),
    "backed out by its own account": (
        closed("ben", ("ben", "I reverted this because it hangs.", {"created_at": "2025-01-01"}), state="merged"),
        "reverted", "hangs",
    ),
    "talk of reverting is no revert": (
        closed("ben", ("ben", "Should we revert this?", {"created_at": "2025-01-01"}), state="merged"), "merged", None,
    ),
}  # fmt: skip

# Each case: the mails of a discussion named `p`, its decision, and words of its evidence.
MAILS = {
    "applied": ([patch("p"), reply("p", "Applied, thanks!")], "merged", "Applied"),
    "applied by its author": ([patch("p"), reply("p", "Applied, thanks!", "Ana Moss")], "merged", "Applied"),
    "pushed": ([patch("p"), reply("p", "Patch pushed.")], "merged", "pushed"),
    "both merged": ([*series("p", TWO), reply("p2", "I've merged both patches.", "Ana Moss")], "merged", "both"),
    "checked in": ([patch("p"), reply("p", "I've checked this in, with a comment added.")], "merged", "checked"),
    "applied by a third": ([patch("p"), reply("p", "Cy already applied it to the tree.")], "merged", "already"),
    "staged": ([patch("p"), reply("p", "I added it to my staging tree.")], "merged", "staging"),
    "staged, then refused": (
        [patch("p"), reply("p", "I added it to my staging tree."), reply("p", "NAK, it hangs.", "Cy Varga", 90)],
        "rejected", "hangs",
    ),
    "applied by a tester": (
        [patch("p"), reply("p", "I've applied your patch and booted it on two boards.")],
        "undecided", None,
    ),
    "applied once it was mended in its thread": (
        [
            patch("p"), mail("q", "Re: [PATCH] spill: free slots", "Mended.", minute=5, to="p", path="lib/spill.c"),
            reply("q", "Applied, thanks!"),
        ],
        "merged", "Applied",
    ),
    "pushed for others to try": (
        [patch("p"), reply("p", "I pushed it to my GitHub fork.", "Ana Moss")], "undecided", None,
    ),
    "one patch of two applied": ([*series("p", TWO), reply("p2", "Applied, thanks!")], "undecided", None),
    "applied, then dropped": (
        [patch("p"), reply("p", "Applied, thanks!"), reply("p", "It hangs, so I dropped it.", minute=90)],
        "reverted", "hangs",
    ),
    "a patch's own words land nothing": (
        [mail("p", "[PATCH] spill: reuse slots", "Applied, thanks!", path="lib/spill.c")], "undecided", None,
    ),
    "unanswered": ([patch("p")], "undecided", None),
    "reviewed": ([patch("p"), reply("p", SIGN_OFF)], "approved", "Reviewed-by"),
    "refused": ([patch("p"), reply("p", "NAK. Slots must stay apart for the debugger.")], "rejected", "debugger"),
    "to be changed": ([patch("p"), reply("p", "Please split this in two.")], "changes_requested", "split"),
    "taken back": (
        [patch("p"), reply("p", "Please ignore this patch, it is for the wrong tree.", "Ana Moss")],
        "withdrawn", "wrong tree",
    ),
    "one patch of two reviewed": ([*series("p", TWO), reply("p1", SIGN_OFF)], "undecided", None),
    "every patch reviewed": ([*series("p", TWO), reply("p1", SIGN_OFF), reply("p2", SIGN_OFF)], "approved", None),
    "the cover letter reviewed": ([*series("p", TWO), reply("p", SIGN_OFF)], "approved", None),
    "reviewed for the series": (
        [*series("p", TWO), reply("p1", f"For the series:\n\n{SIGN_OFF}")], "approved", None,
    ),
    "one patch of two refused": ([*series("p", TWO), reply("p2", "NAK.")], "changes_requested", "NAK"),
    "a question is no proposal": ([mail("p", "Slow spills"), reply("p", "Looks good to me.")], "undecided", None),
}  # fmt: skip


@pytest.mark.parametrize(("fields", "expected", "words"), PULLS.values(), ids=PULLS)
def test_a_pull_request_is_decided_with_its_evidence(base, fields, expected, words):
    fields = dict(fields)
    feed(base, pull(1, *fields.pop("says"), **fields))
    found = decision(base, 1)
    assert found["decision"] == expected
    assert words is None or words in found["evidence"]


@pytest.mark.parametrize(("mails", "expected", "words"), MAILS.values(), ids=MAILS)
def test_a_mailed_patch_is_decided_with_its_evidence(base, mails, expected, words):
    feed(base, *mails)
    found = decision(base, "p")
    assert found["decision"] == expected
    assert words is None or words in found["evidence"]


def test_a_relayed_closing_after_an_approval_may_be_a_merge_and_is_not_explained(base):
    url = "https://github.com/example/tern/pull/1"
    bodies = [
        f"https://github.com/ana created {url}\n\nIt is rebuilt on every call.",
        f"https://github.com/ben approved this pull request.\n\n{url}",
        f"ana wrote:\n\nThanks, the bot failure is fixed in #900.\n\n{url}",
        f"https://github.com/ana closed {url}",
    ]
    relay = "Someone via tern-commits"
    feed(base, *(mail(f"m{n}", "Cache it (PR #1)", body, who=relay, minute=n) for n, body in enumerate(bodies)))
    assert decision(base, 1)["decision"] == "closed"


def test_a_decision_says_who_when_and_on_what_basis(base):
    feed(base, patch("p"), reply("p", SIGN_OFF))
    assert decision(base, "p") == {
        "discussion": "p@example.org",
        "thread": None,
        "decision": "approved",
        "decided_by": "Ben Okoro",
        "decided_at": "2024-01-01T10:00:00Z",
        "basis": "trailer",
        "evidence_ref": "re-p-60@example.org",
        "evidence": SIGN_OFF,
    }


def test_reviews_hold_each_reviewers_standing_stance_and_neither_author_nor_bot(base):
    says = [("ben", "Concept ACK"), ("cy", "What is this for?"), (ROBOT, "Tests pass."), ("ana", "Speed.")]
    feed(base, pull(1, *says, ("ben", "LGTM"), ("ben", "Concept ACK again"), title="[Map][Cache] Keep it"))
    shared = {"discussion": key(1), "topic": "Map", "topics": '["Map", "Cache"]', "decision": "approved"}
    assert base.sql(f"SELECT reviewer, stance, comments, {', '.join(shared)} FROM reviews ORDER BY 1") == [
        {"reviewer": "ben", "stance": "approve", "comments": 3, **shared},
        {"reviewer": "cy", "stance": "none", "comments": 1, **shared},
    ]


def test_every_discussion_and_thread_has_one_row_whose_evidence_is_a_quotation(examples):
    rows = examples.sql("SELECT x.*, m.text, m.subject FROM decisions x LEFT JOIN messages m ON ref = evidence_ref")
    subjects = examples.sql("SELECT key AS name FROM discussions UNION ALL SELECT ref FROM threads")
    assert sorted(row["thread"] or row["discussion"] for row in rows) == sorted(row["name"] for row in subjects)
    for row in rows:
        assert not row["evidence"] or row["evidence"] in " ".join(f"{row['subject']} {row['text']}".split())


def test_a_huge_line_is_quoted_briefly(base):
    feed(base, pull(1, ("ben", "NACK, " + "not in favour of it " * 20_000), state="closed", closed_by="ben"))
    found = decision(base, 1)
    assert found["decision"] == "rejected"
    assert len(found["evidence"]) <= 400


@pytest.mark.parametrize(
    ("report", "expected", "landed"),
    [
        ("Applied, thanks!\n\n[2/4] two\n      commit: 1a2b3c4d5e6f", "undecided", [("two", "1a2b3c4d5e6f")]),
        ("Applied 1-2 and 4, thanks.", "merged", [("one", None), ("two", None), ("four", None)]),
        ("I have applied the first two patches.", "undecided", [("one", None), ("two", None)]),
        ("Applied all but patch 3.", "merged", [("one", None), ("two", None), ("four", None)]),
    ],
)
def test_a_series_says_which_of_its_patches_were_applied(base, report, expected, landed):
    feed(base, *series("p", ["one", "two", "three", "four"]), reply("p", report))
    assert decision(base, "p")["decision"] == expected
    assert [tuple(row.values()) for row in base.sql("SELECT subject, sha FROM landed_patches")] == landed


def test_the_phrases_of_endings_are_written_in_the_tokenizers_words():
    written = {
        word for _, places in phrases.table(("endings.txt",)) for place in places for word in " ".join(place).split()
    }
    assert {word for word in written if word.islower() and word not in tokens.of(word)} == set()
