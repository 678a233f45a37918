import json

import pytest
from click.testing import CliRunner

from kb.cli import cli
from kb.errors import NotFound
from kb.queries import changelog
from tests.derive.made_up import feed, key, mail, patch, pull, reply

MERGED = {"state": "merged", "closed_by": "ben"}
REQUEST = "Please free the slots when the function returns, or they leak."


@pytest.fixture
def versions(base):
    log = "Slots are never freed.\n\nChanges since v2:\n- Free the slots on\n  return\n\nv2: Rebase"
    last = mail("c", "[PATCH v3] spill: reuse slots", log, day=9, path="lib/spill.c")
    feed(base, patch("a"), reply("a", REQUEST), last, reply("c", "Applied, thanks!", day=9))
    return base


def test_a_later_posting_without_a_number_is_not_called_v1(base):
    feed(base, patch("a"), patch("b", version=2, day=3), patch("c", day=9), reply("c", "Applied, thanks!", day=9))
    assert base.history("b@example.org").summary == "version 2 of 3; landed as version 3"


def test_each_version_has_its_objection_its_changes_and_its_ending(versions):
    found = versions.history("a@example.org")
    first, last = found.steps
    assert (found.summary, found.proposal) == ("version 1 of 3; landed as v3", "c@example.org")
    assert (first.label, first.decision.decision, first.objection.text) == ("v1", "superseded", REQUEST)
    assert [each.text for each in last.changes] == ["Free the slots on return"]
    assert [each.subject for each in last.landed] == ["spill: reuse slots"]


@pytest.mark.parametrize(
    "says",
    [
        [REQUEST, "Please split this in two, so that the test comes first."],
        [REQUEST, "Which targets spill so much?", "The old allocator had a pool.", "It went in the last release."],
        ["Please rebase this on the current tree and send it again."],
    ],
    ids=["two requests", "a long review", "a rebase"],
)
def test_no_objection_is_shown_where_none_stands_out(base, says):
    replies = [reply("a", text, who=f"Cy{at} Varga", minute=60 + at) for at, text in enumerate(says)]
    feed(base, patch("a"), *replies, patch("b", day=9))
    assert [(step.label, step.objection) for step in base.history("a@example.org").steps] == [
        ("v1", None),
        ("resent", None),
    ]


def test_a_changelog_with_no_bullets_has_an_entry_a_line_but_for_wrapped_ones():
    long = "Free the slots when the function returns, and when it is left by an"
    assert changelog.entries(f"v2: :\nRename the pool\n{long}\nexception", 2) == [
        "Rename the pool",
        f"{long} exception",
    ]


def test_the_command_takes_a_query(versions):
    def run(*words):
        return CliRunner().invoke(cli, ["history", "--db", str(versions.path), *words]).stdout

    assert f'Objection: Ben Okoro: "{REQUEST}"' in " ".join(run("reuse", "slots").split())
    found = json.loads(run("--json", "reuse slots"))
    assert (found["query"], [step["label"] for step in found["steps"]]) == ("reuse slots", ["v1", "v3"])


@pytest.mark.parametrize("wanted", ["#99", "z@example.org", "marmalade"])
def test_what_is_not_there_is_an_error_and_no_guess(versions, wanted):
    with pytest.raises(NotFound, match=wanted):
        versions.history(wanted)


def test_any_step_leads_to_the_whole_from_issue_to_reland(base):
    feed(
        base,
        pull(1, kind="issue", title="Calls are slow"),
        pull(2, ("ben", "Superseded by #3"), title="Keep the map", state="closed", closed_by="ben"),
        pull(3, title="Cache the map", body="Fixes #1", author="cy", **MERGED),
        pull(4, title='Revert "Cache the map"', **MERGED),
        pull(5, title='Reland "Cache the map"', **MERGED),
    )
    for number in range(1, 6):
        roles = [step.role for step in base.history(key(number)).steps]
        assert roles == ["issue", "version", "version", "revert", "reland"]
    assert base.history("2").summary == "version 1 of 2; landed as #3, and was reverted; relanded as #5"


@pytest.mark.parametrize("heading", ["v3:", "Changes in v3:", "Changes since V2", "v2 -> v3:", "- V3:", "Since v2:"])
def test_a_changelog_is_found_under_the_usual_headings(heading):
    text = f"v4:\n- Later\n\n{heading}\n * One\n * Two\n\nv2:\n- Earlier\n\nAna Moss (2):\n  spill: x"
    assert changelog.entries(text, 3) == ["One", "Two"]


def test_a_change_that_gives_way_to_an_older_one_is_the_earlier_version(base):
    feed(base, pull(1, title="Keep the map"), pull(2, ("ben", "Superseded by #1"), state="closed", closed_by="ben"))
    assert base.history("2").summary == "version 1 of 2; #1 is undecided"
