import pytest

from tests.derive.made_up import at, decision, feed, key, links, mail, patch, pull, reply, series

MERGED = {"state": "merged", "closed_by": "ben"}
CLOSED = {"state": "closed", "closed_by": "ben"}
SHA = "1a2b3c4d5e6f1a2b3c4d5e6f1a2b3c4d5e6f1a2b"
REASON = "It makes the scheduler hang on every build with debug info."
TWO = ["spill: count slots", "spill: reuse slots"]


def tagged(name, tag, text="", day=9, **fields):
    return mail(name, f"[{tag}] spill: reuse slots", text, day=day, path="lib/spill.c", **fields)


@pytest.fixture(params=["together", "in order", "backwards"])
def arrive(request, base):
    """Feeds its inputs in one run, or one a run in either order."""

    def feed_all(*inputs):
        runs = [inputs] if request.param == "together" else [[each] for each in inputs]
        for run in runs[:: -1 if request.param == "backwards" else 1]:
            feed(base, *run)

    return feed_all


def test_mentions_lead_to_stored_and_absent_discussions_and_through_message_ids(base, arrive):
    body = "As in #2 and https://lore.kernel.org/tern/p2@example.org/"
    arrive(pull(1, ({"login": "ci[bot]", "bot": True}, "Conflicts: #3"), body=body), *series("p", TWO))
    assert links(base, "mentions") == {(1, 2), (1, "p")}


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ('Revert "Cache the register map"', REASON),
        ('Revert "Something else (#1)"', REASON),
        ("Stop caching", f"This reverts commit {SHA}.\n\n{REASON}"),
        ("Stop caching", f"Reverts example/tern#1\n\n{REASON}"),
    ],
)
def test_a_revert_is_found_by_title_number_or_commit(base, title, body):
    feed(base, pull(1, merge_commit=SHA, **MERGED), pull(2, title=title, body=body, author="cy", **MERGED))
    found = decision(base, 1)
    assert (found["decision"], found["decided_by"], found["evidence"]) == ("reverted", "cy", REASON)
    assert links(base, "reverts") == {(2, 1)}


@pytest.mark.parametrize("title", ['Reland "Cache the map"', 'Revert "Revert "Cache the map""'])
def test_a_reverted_change_links_to_its_revert_and_reland(base, arrive, title):
    arrive(
        pull(1, title="Cache the map", **MERGED),
        pull(2, title='Revert "Cache the map"', body=REASON, **MERGED),
        pull(3, title=title, **MERGED),
    )
    assert decision(base, 1)["decision"] == "reverted"
    assert (2, 1) in links(base, "reverts")
    assert links(base, "relands") == {(3, 1)}


@pytest.mark.parametrize("revert", [{"title": "Revert #1"}, {"title": "Partially revert #1", **MERGED}])
def test_a_proposed_or_partial_revert_is_linked_and_changes_no_decision(base, revert):
    feed(base, pull(1, **MERGED), pull(2, **revert))
    assert decision(base, 1)["decision"] == "merged"
    assert links(base, "reverts") == {(2, 1)}


@pytest.mark.parametrize("suffix", ["", " (#2)"], ids=["pushed", "by pull request"])
def test_a_revert_is_followed_through_commit_mails(base, suffix):
    def committed(day, sha, log):
        url = f"https://github.com/example/tern/commit/{sha}"
        head = f"Author: Cy Dunn\nDate: {at(day).isoformat()}\nNew Revision: {sha}\n\nURL: {url}\nDIFF: {url}.diff"
        return mail(sha, f"{sha[:7]} - {log.splitlines()[0]}", f"{head}\n\nLOG: {log}\n\nAdded: \n", day=day)

    log = f'Revert "Cache the map"{suffix}\n\nThis reverts commit {SHA}.\n\n{REASON}'
    feed(base, committed(0, SHA, "Cache the map (#1)"), committed(1, SHA[::-1], log))
    found = decision(base, 1)
    assert (found["decision"], found["evidence"]) == ("reverted", REASON)


def test_forgetting_the_revert_takes_its_words_and_its_effect_away(base):
    feed(base, pull(1, **MERGED), pull(2, title="Revert #1", body=REASON, **MERGED))
    base.forget(discussion=key(2))
    assert decision(base, 1)["decision"] == "merged"
    assert links(base, "reverts") == set()
    assert b"scheduler hang" not in base.path.read_bytes()


def test_a_successor_may_be_named_from_either_side(base, arrive):
    arrive(
        pull(1, ("ben", "Superseded by #3"), title="One", **CLOSED),
        pull(2, title="Two", **CLOSED),
        pull(3, body="Supersedes #1 and #2, which #4 broke."),
        pull(4, **CLOSED),
    )
    assert links(base, "supersedes") == {(3, 1), (3, 2)}
    assert [decision(base, n)["decision"] for n in (1, 2, 4)] == ["superseded", "superseded", "closed"]


def test_a_bare_pointer_supersedes_only_if_it_leads_to_a_discussion(base, arrive):
    arrive(
        pull(1, ("ben", "See #3"), title="One", **CLOSED), pull(2, ("ben", "See #77"), title="Two", **CLOSED), pull(3)
    )
    assert links(base, "supersedes") == {(3, 1)}
    assert [decision(base, n)["decision"] for n in (1, 2)] == ["superseded", "closed"]


def test_each_version_supersedes_the_one_before(base, arrive):
    arrive(patch("a"), patch("b", version=2, day=1), patch("c", version=3, day=2, to="b"))
    assert links(base, "supersedes") == {("b", "a"), ("c", "b")}
    assert [decision(base, name)["decision"] for name in "abc"] == ["superseded", "superseded", "undecided"]


def test_a_missing_version_is_bridged_until_it_arrives(base):
    feed(base, patch("a"), patch("c", version=3, day=2))
    assert links(base, "supersedes") == {("c", "a")}
    feed(base, patch("b", version=2, day=1))
    assert links(base, "supersedes") == {("b", "a"), ("c", "b")}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (series("a", TWO), series("b", TWO, 2, cover="Quite another name", day=9)),
        ([patch("a")], [patch("b", "spill: reuse the dead slots", 2, day=9)]),
        ([patch("a")], [mail("b", "[PATCH RESEND] spill: reuse slots", day=200, path="lib/spill.c")]),
        (series("a", [*TWO, "spill: test"]), series("b", TWO[:1], 2, day=9)),
    ],
    ids=["new cover letter", "new title", "resend", "one patch left under the cover letter"],
)
def test_a_version_is_known_under_another_title_or_with_no_number(base, old, new):
    feed(base, *old, *new)
    assert links(base, "supersedes") == {("b", "a")}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (series("a", TWO, cover="Misc fixes"), series("b", ["x: one", "y: two"], cover="Misc fixes", day=9)),
        ([patch("a"), reply("a", "Applied, thanks!")], [patch("b", day=9)]),
        ([patch("a")], [patch("b", "parser: skip comments", 2, day=9, path="lib/parse.c")]),
        (series("a", [*TWO, "spill: test"]), [patch("b", day=9)]),
        (series("a", TWO), [tagged("b", "PATCH v2 2/2", to="a2")]),
        ([patch("a")], [tagged("b", "PATCH 6.1")]),
        ([patch("a")], [tagged("b", "PATCH for-19.07")]),
        ([patch("a")], [tagged("b", "PATCH v2", f"commit {SHA} upstream.")]),
        ([tagged("a", "PATCH libreed", day=0)], [tagged("b", "PATCH egret-tools")]),
        ([patch("a")], [patch("b", day=9, path="tools/spill.c")]),
    ],
    ids=[
        "same cover title",
        "the first had landed",
        "other work",
        "one patch split off",
        "one patch sent again",
        "a release's branch",
        "for a release",
        "a backport",
        "another repository",
        "another file",
    ],
)  # fmt: skip
def test_other_work_by_the_same_author_is_no_version(base, old, new):
    feed(base, *old, *new)
    assert links(base, "supersedes") == set()


def test_a_patch_listed_in_a_pull_request_has_landed(base, arrive):
    text = "The following changes since commit 1a2b3c4d:\n\nAna Moss (1):\n      spill: reuse slots\n"
    arrive(patch("a"), mail("pull", "[GIT PULL] Fixes", text, who="Ben Okoro", day=5))
    found = decision(base, "a")
    assert (found["decision"], found["basis"], found["evidence_ref"]) == ("merged", "inferred", "pull@example.org")


def test_series_that_are_joined_are_each_superseded(base):
    more = ["map: cache it", "map: test it"]
    feed(base, *series("a", TWO), *series("b", more, cover="Cache", day=1), *series("c", TWO + more, 2, day=2))
    assert links(base, "supersedes") == {("c", "a"), ("c", "b")}


def changing(name, subject, text="", lines="abcde", path="lib/spill.c", **fields):
    added = "".join(f"+free_{each}();\n" for each in lines)
    return mail(name, subject, text, path=path, **fields).replace(f"+{name}\n", added)


FIRST = changing("a", "[PATCH] Reuse the slots that are dead")
SIGNED = "Signed-off-by: Ana Moss <ana@example.org>"
CY = {"who": "Cy Varga", "day": 3}


@pytest.mark.parametrize(
    ("new", "is_version"),
    [
        (changing("b", "[PATCH v2] Free what is unused", day=3), True),
        (changing("b", "[PATCH] Free what is unused", lines="abcdx", day=3), True),
        (changing("b", "[PATCH] spill: reuse the slots that are dead", lines="vwxyz", day=3), True),
        (changing("b", "[PATCH] Free what is unused", SIGNED, **CY), True),
        (changing("b", "[PATCH v2] Free what is unused", to="a", **CY), True),
        (changing("b", "[PATCH] Free what is unused", **CY), False),
        (changing("b", "[PATCH] Free what is unused", SIGNED, lines="avwxy", **CY), False),
        (changing("b", "[PATCH] Reuse the slots that are idle", path="lib/fill.c", day=3), False),
        (changing("b", "[PATCH] 2.4: Reuse the slots that are dead", day=3), False),
        (changing("b", "[PATCH 2.3/2.4] Free what is unused", day=3), False),
        (changing("b", "[PATCH] Free what is unused", day=200), False),
    ],
    ids=[
        "a new subject", "and no number", "an area put before the subject", "taken over with its sign-off",
        "taken over in reply", "the same fix by a stranger", "other work with its author's sign-off",
        "the same lines in another file", "a release before the subject", "for two releases", "much later",
    ],
)  # fmt: skip
def test_a_patch_that_is_sent_again_is_known_by_its_lines(base, arrive, new, is_version):
    arrive(FIRST, new)
    assert links(base, "supersedes") == ({("b", "a")} if is_version else set())


def test_a_version_in_between_with_a_longer_title_is_replaced_too(base, arrive):
    title = "spill: reuse the slots that are dead"
    arrive(patch("a", title), patch("b", f"{title}, corrected", day=1), patch("c", title, 2, day=2))
    assert links(base, "supersedes") == {("c", "a"), ("c", "b")}


def test_the_same_lines_replace_only_the_latest_version(base, arrive):
    arrive(FIRST, changing("b", "[PATCH] Free what is unused", day=1), changing("c", "[PATCH] Spill less", day=2))
    assert links(base, "supersedes") == {("b", "a"), ("c", "b")}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (pull(1, **CLOSED), pull(2), "superseded"),
        (pull(1, ("ben", "NACK, it goes stale."), **CLOSED), pull(2), "rejected"),
        (pull(1, ("ana", "I have no time for this."), state="closed", closed_by="ana"), pull(2), "withdrawn"),
    ],
)
def test_a_change_that_is_opened_again_is_linked_and_keeps_a_reason_of_its_own(base, arrive, old, new, expected):
    arrive(old, new)
    assert [target for _, target in links(base, "supersedes")] == [1]
    assert decision(base, 1)["decision"] == expected


@pytest.mark.parametrize("new", [pull(2, author="cy"), pull(9, base_branch="1.x"), pull(90)])
def test_a_like_title_from_someone_else_for_another_branch_or_much_later_is_no_attempt(base, new):
    feed(base, pull(1, **CLOSED), new)
    assert links(base, "supersedes") == set()


def issue(number, *says, **fields):
    return pull(number, *says, kind="issue", title="Slow calls", **fields)


def test_only_a_change_that_landed_fixes_an_issue(base, arrive):
    arrive(issue(1, **CLOSED), pull(2, body="Fixes #1", title="One"), pull(3, body="Closes #1 and #2.", **MERGED))
    assert links(base, "fixes") == {(3, 1)}


def test_an_issues_closing_words_name_its_duplicate_or_its_fix(base):
    feed(
        base,
        issue(1, ("ben", "Duplicate of #2"), **CLOSED),
        issue(2, ("cy", "LGTM"), ("ben", "Fixed in #3, thanks for the report."), **CLOSED),
        pull(3, **MERGED),
        issue(4, ("ben", "This is by design."), state_reason="not_planned", **CLOSED),
        issue(5, ("ben", "LGTM")),
    )
    assert (links(base, "duplicates"), links(base, "fixes")) == ({(1, 2)}, {(3, 2)})
    assert [decision(base, n)["decision"] for n in (1, 2, 4, 5)] == ["closed", "closed", "rejected", "undecided"]


def test_an_issue_is_no_successor(base, arrive):
    arrive(pull(1, ("ana", "Closing in favour of #2."), state="closed", closed_by="ana"), issue(2))
    assert (decision(base, 1)["decision"], links(base, "supersedes")) == ("withdrawn", set())


def test_the_links_that_a_platform_recorded_count(base, arrive):
    def tied(number, kind, **fields):
        return pull(number, title=kind, links=[{"kind": kind, "target": key(1)}], **MERGED, **fields)

    arrive(pull(1, **MERGED), tied(2, "cherry_picks"), tied(3, "reverts", body=REASON))
    assert (links(base, "cherry_picks"), links(base, "reverts")) == ({(2, 1)}, {(3, 1)})
    assert (decision(base, 1)["decision"], decision(base, 1)["evidence"]) == ("reverted", REASON)
