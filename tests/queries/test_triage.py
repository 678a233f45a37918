import csv
import io
import json

import pytest
from click.testing import CliRunner

from kb.cli.triage import triage as command
from kb.errors import NotFound
from tests.advice.checkouts import repository  # noqa: F401
from tests.derive.made_up import at, feed, key, mail, patch, pull, reply

ASK = ("ben", "Could you free the map when the pass ends?")
ACK = ("ben", "LGTM", {"verdict": "approved"})


def pushes(number, minute):
    """Two revisions, the second so many minutes after the pull request was opened."""
    return [{"number": n, "created_at": at(number, when).isoformat()} for n, when in ((1, 0), (2, minute))]


def turns(base, **narrowing):
    return {each.key: (each.status, each.waits_on) for each in base.triage(**narrowing).proposals}


CASES = {
    "no review": ((), {}, "reviewer"),
    "a request": ((ASK,), {}, "author"),
    "answered": ((ASK, ("ana", "The pass owns no memory, so there is nothing to free.")), {}, "reviewer"),
    "pushed": ((ASK,), {"revisions": 5}, "reviewer"),
    "promised": ((ASK, ("ana", "Good point, I'll fix that tomorrow.")), {}, "author"),
    "promised, then pushed": ((ASK, ("ana", "I'll fix that.")), {"revisions": 5}, "reviewer"),
    "promised for later": ((ASK, ("ana", "I'll do that in a separate PR.")), {}, "reviewer"),
    "a review is promised": ((("ben", "Thanks, I'll take a look next week."),), {}, "reviewer"),
    "a word to another": ((("ben", "@cho can you look at this one?"),), {}, "reviewer"),
    "talk": ((("ben", "We had a cache like that in the old allocator, years ago."),), {}, "reviewer"),
    "a call to all": ((("ben", "Does anyone else want to have a look?"),), {}, "reviewer"),
    "a stranger's sign-off": ((("ben", "LGTM", {"association": "none"}),), {}, "reviewer"),
    "a first-timer's sign-off": ((("ben", "LGTM", {"association": "first_time"}),), {}, "reviewer"),
    "signed off, then debated": (
        (ACK, ("cho", "Could you bound the cache?"), ("ana", "That costs a lock. What do the others think?")),
        {},
        "reviewer",
    ),
    "a promise was kept": ((ASK, ("ana", "I'll fix that."), ("ana", "Pushed the fix.")), {}, "reviewer"),
    "done elsewhere": ((ASK, ("ben", "This has been included in #77.")), {}, "reviewer"),
    "support": ((("ben", "Concept ACK"),), {}, "reviewer"),
    "signed off": ((ASK, ("ana", "Done."), ACK), {}, "ready"),
    "signed off, then a request": ((ACK, ("cho", "Please add a test for the empty map.")), {}, "author"),
    "signed off, then pushed": ((ACK,), {"revisions": 5}, "changed"),
    "opposed": ((("ben", "NACK. This hides the real cost."),), {}, "author"),
    "opposed, and argued": (
        (("ben", "NACK. This hides the cost."), ("ana", "The cost is in the profile.")),
        {},
        "disputed",
    ),
    "draft": ((), {"draft": True}, "author"),
    "labelled for the author": ((), {"labels": ["S-waiting-on-author"]}, "author"),
    "labelled for review": ((ASK,), {"labels": ["awaiting-review"]}, "reviewer"),
}


def test_whose_turn_it_is(base):
    inputs = []
    for number, (says, fields, _) in enumerate(CASES.values(), 1):
        revisions = {"revisions": pushes(number, fields["revisions"])} if "revisions" in fields else {}
        inputs.append(pull(number, *says, title=f"Change {number}", **fields | revisions))
    feed(base, *inputs, pull(40, ASK, state="merged"), pull(41, kind="issue"))
    found = turns(base)
    assert {name: found.pop(key(n))[0] for n, name in enumerate(CASES, 1)} == {n: c[2] for n, c in CASES.items()}
    assert not found


def test_age_counts_to_the_last_activity_and_only_an_authors_silence_is_quiet(base):
    feed(base, pull(1, ASK), pull(2), pull(201))
    assert turns(base) == {key(201): ("reviewer",) * 2, key(2): ("reviewer",) * 2, key(1): ("quiet", "author")}
    quiet = base.triage().proposals[-1]
    assert (quiet.days, quiet.evidence.author, quiet.evidence.text) == (199, *ASK)


def test_on_a_list_only_the_latest_version_waits_and_the_long_silent_are_counted(base):
    feed(
        base,
        patch("old", "frame: align it"),
        patch("stalled", "regs: pin them", day=400),
        patch("one", day=500),
        patch("two", version=2, day=501),
        reply("two", "Could you add a test for this?", day=502),
    )
    assert turns(base) == {"two@example.org": ("author", "author"), "stalled@example.org": ("quiet", "reviewer")}
    assert (base.triage().older, base.triage(since="2020").older) == (1, 0)


def test_the_request_is_quoted_and_not_its_background(base):
    feed(base, pull(1, ("ben", f"The old allocator had a map too, and it grew with every function. {ASK[1]}")))
    assert base.triage().proposals[0].evidence.text == ASK[1]


def test_on_a_list_ready_needs_a_sign_off_by_someone_who_applies_patches(base):
    feed(
        base,
        patch("landed", "frame: align it"),
        reply("landed", "Applied, thanks."),
        patch("one", "regs: pin them", path="lib/regs.c"),
        reply("one", "Acked-by: Ben Okoro <ben@example.org>"),
        patch("two", "loops: unroll them", path="lib/loops.c"),
        reply("two", "Reviewed-by: Cho Park <cho@example.org>", who="Cho Park"),
    )
    assert turns(base) == {"one@example.org": ("ready", "maintainer"), "two@example.org": ("reviewer", "reviewer")}


def test_on_a_list_neither_what_was_taken_over_nor_a_call_for_help_is_open(base):
    feed(
        base,
        patch("first", "spill: reuse dead slots"),
        patch("taken", "spill: reuse dead slots", 2, who="Cho Park", day=3, to="first"),
        patch("other", "spill: count dead slots", day=4),
        mail("help", "Why is my frame broken?", "I tried this.", path="lib/frame.c"),
    )
    assert set(turns(base)) == {"taken@example.org", "other@example.org"}


def test_one_persons_queue(base):
    feed(base, pull(1, ASK), pull(2, ACK), pull(3, ("cho", "@ben what do you think?"), author="cho"), pull(4))
    assert set(turns(base, reviewer="Ben")) == {key(1), key(3)}
    assert set(turns(base, author="cho", project="tern")) == {key(3)}
    for narrowing in ({"reviewer": "nobody"}, {"project": "gull"}):
        with pytest.raises(NotFound):
            base.triage(**narrowing)


def test_a_follow_up_is_kept_by_later_work_on_the_same_thing(base):
    promise = ("ana", "I'll convert the spill weights to integers in a follow-up PR.")
    feed(base, pull(1, promise, state="merged"), pull(2, title="Rename the weights file", body="After #1."))
    assert [each.kept_by for each in base.triage().follow_ups] == [None]
    feed(base, pull(3, title="Store spill weights as integers", state="merged"))
    assert [(each.promise.text, each.kept_by.key) for each in base.triage().follow_ups] == [(promise[1], key(3))]


def test_a_promise_can_name_what_keeps_it(base):
    feed(base, pull(1, ("ana", "I'll convert the spill weights in a follow-up PR, #2."), state="merged"), pull(2))
    assert [each.kept_by.key for each in base.triage().follow_ups] == [key(2)]


def test_a_commit_can_keep_a_promise(base, repository):  # noqa: F811
    ada = {"login": "ada", "email": "ada@example.org"}
    promise = (ada, "I'll convert the spill weights to integers in a follow-up PR.")
    feed(base, pull(1, promise, author=ada, state="merged"))
    sha = repository.commit("Store spill weights as integers")
    base.ingest(f"git:{repository.root}", project="example/tern", embed=False)
    assert [each.kept_by.commit for each in base.triage().follow_ups] == [sha]


def test_undated_proposals_have_no_age(base):
    feed(base, pull(1, created_at=None))
    found = base.triage()
    assert (found.as_of, [(each.status, each.days) for each in found.proposals]) == (None, [("reviewer", None)])


def test_the_command_limits_its_text_but_not_its_exports(base):
    feed(base, pull(1, title="=1+1"), pull(2), pull(3, ASK))

    def run(*flags):
        return CliRunner().invoke(command, ["-d", str(base.path), "-n", "1", *flags], catch_exceptions=False).output

    assert "Waiting on a reviewer (1 of 2)" in run()
    assert len(json.loads(run("--json"))["proposals"]) == 3
    assert "'=1+1" in [row["title"] for row in csv.DictReader(io.StringIO(run("--csv")))]
