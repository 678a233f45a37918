"""From a commit to its discussion."""

import json

import pytest

from tests.advice.checkouts import GROWN, LINE, RING
from tests.advice.history import POINT, hunk, inline, merged
from tests.forge import gerrit_server, gitlab_server
from tests.made_up import BEN, feed, mail, pull

KEY = "example/wren#7"
TITLE = "ring: grow the queue when it is full"


def link(base, repository):
    review = base.why(repository.ring, LINE).review
    return review and (review.discussion, review.link)


@pytest.fixture
def wren(base):
    feed(base, pull([inline(1, line=LINE)], **merged()))
    return base


def mailed(repository, name="p", tag="PATCH", text=GROWN, minute=0):
    """A patch as `git format-patch` writes it, in a mail. The checkout is left as it was."""
    repository.commit(TITLE, text)
    body = repository.git("format-patch", "-1", "--stdout").partition("\n\n")[2]
    repository.git("reset", "--quiet", "--hard", "HEAD^")
    return mail(name, f"[{tag}] {TITLE}", f"It was too small.\n{body}", minute=minute)


def test_a_squashed_commit_leads_to_the_decision_and_the_threads(wren, repository):
    sha = repository.commit("Make room (#7)")
    found = wren.why(repository.ring, LINE)
    assert (found.path, found.commit.sha, found.commit.author, found.notices) == ("src/ring.c", sha, "Ada Quill", ())
    assert (found.review.link, found.review.how) == ("number", 'The commit says "(#7)".')
    assert found.review.decision.decision == "merged"
    assert [(each.text, each.match) for each in found.review.threads] == [(POINT, "code")]


def test_a_squashed_commit_is_known_by_its_id(base, repository):
    feed(base, pull(**merged(sha=repository.commit("Make room"))))
    assert link(base, repository) == (KEY, "commit")


def test_a_commit_that_a_pull_request_lists(base, repository):
    listed = {"event": "committed", "sha": repository.commit("Make room"), "message": "Make room"}
    landed, stacked = (json.loads(each) | {"events": [listed]} for each in (pull(**merged()), pull(number=3)))
    feed(base, json.dumps(landed), json.dumps(stacked))
    assert link(base, repository) == (KEY, "commit")


@pytest.mark.parametrize(
    "subject",
    [
        "Merge pull request #7 from aquill/grow",
        "Merge example/wren#7: Grow",
        "Merge #7: Grow",
        "Auto merge of #7 - a:b",
    ],
)
def test_the_merge_that_brought_it_in(wren, repository, subject):
    feed(wren, pull(number=8, **merged()))
    repository.branch("grow")
    repository.commit("Make room")
    repository.git("checkout", "--quiet", "main")
    repository.commit("Add notes", "notes\n", "NOTES")
    repository.merge("main", "Merge branch 'main' into grow", into="grow")
    repository.merge("grow", subject)
    repository.branch("later")
    repository.commit("Add more", "more\n", "NOTES")
    repository.merge("later", "Merge pull request #8 from cmarsh/later")
    assert link(wren, repository) == (KEY, "merge")


def test_a_commit_pushed_directly_belongs_to_no_later_merge(wren, repository):
    repository.commit("Make room")
    repository.branch("later")
    repository.commit("Add notes", "notes\n", "NOTES")
    repository.merge("later", "Merge pull request #7 from cmarsh/later")
    found = wren.why(repository.ring, LINE)
    assert found.review is None
    assert "No stored discussion has this commit" in found.notices[0]


def test_the_number_of_an_issue_does_not_hide_the_merge(wren, repository):
    repository.branch("grow")
    repository.commit("Make room (#55)")
    repository.merge("grow", "Merge pull request #7 from aquill/grow")
    found = wren.why(repository.ring, LINE)
    assert (found.review.link, '"(#55)", which is not stored' in found.notices[0]) == ("merge", True)


def test_a_missing_pull_request_is_not_replaced_by_the_release_that_carried_it(wren, repository):
    repository.branch("next")
    repository.branch("grow")
    repository.commit("Make room")
    repository.merge("grow", "Merge pull request #55 from aquill/grow", into="next")
    repository.merge("next", "Merge pull request #7 from example/next")
    found = wren.why(repository.ring, LINE)
    assert (found.review, "/pull/55" in found.notices[0]) == (None, True)


def test_a_revert_names_its_own_number_last(wren, repository):
    feed(wren, pull(number=9))
    repository.commit('Reland "Make room (#7)" (#9)')
    assert link(wren, repository) == ("example/wren#9", "number")


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("git@github.com:example/wren.git", (KEY, "number")),
        ("https://github.com/aquill/wren", (KEY, "number")),
        ("ssh://git@github.com:22/example/tern.git", None),
    ],
)
def test_a_number_is_one_of_this_repository_or_of_its_fork(wren, repository, remote, expected):
    repository.git("remote", "add", "origin", remote)
    repository.commit("Make room (#7)")
    assert link(wren, repository) == expected


def test_a_missing_pull_request_says_what_to_ingest_and_shows_no_password(wren, repository):
    repository.git("remote", "add", "origin", "https://ada:made-up@github.com/example/wren.git")
    repository.commit("Grow the queue (#88)")
    (notice,) = wren.why(repository.ring, LINE).notices
    assert notice.endswith("run `reviewkb ingest https://github.com/example/wren/pull/88`.")


def test_a_missing_mail_says_what_to_ingest(wren, repository):
    repository.commit("Make room\n\nLink: https://lore.example.org/r/p@x")
    assert "`reviewkb ingest https://lore.example.org/r/p@x`" in wren.why(repository.ring, LINE).notices[0]


def test_phabricator(base, repository):
    body = "aquill created this revision.\n\nIt overflows.\n\nhttps://reviews.example.org/D1234\n"
    sender = "Ada Quill via Phabricator <reviews@reviews.example.org>"
    feed(base, mail("d", "[PATCH] D1234: Grow the queue", body, sender))
    repository.commit("Make room\n\nDifferential Revision: https://reviews.example.org/D1234")
    assert link(base, repository) == ("reviews.example.org/D1234", "trailer")


@pytest.mark.parametrize("trailer", ["Link: https://lore.example.org/r/p@x", "Message-Id: <p@x>"])
def test_a_mailed_patch_by_its_trailer(base, repository, trailer):
    feed(base, mailed(repository))
    repository.commit(f"{TITLE}\n\n{trailer}", GROWN.replace("spare_slots", "1"))
    assert link(base, repository) == ("p@x", "trailer")


def test_a_link_to_a_bug_report_yields_to_the_patch(base, repository):
    feed(base, mailed(repository), mail("bug", "It crashes", "Under load."))
    repository.commit(f"{TITLE}\n\nLink: https://lore.example.org/r/bug@x")
    assert link(base, repository) == ("p@x", "patch")


def test_a_patch_applied_elsewhere_in_the_file_under_another_subject(base, repository):
    sent = mailed(repository)
    feed(base, sent)
    repository.commit("Shift", RING.replace('"ring.h"\n\n', '"ring.h"\n'))
    repository.git("am", "-C1", stdin=sent.replace(TITLE, "Make room"))
    assert base.why(repository.ring, LINE - 1).review.link == "patch"


def test_a_patch_changed_on_applying_is_found_by_its_subject_with_earlier_versions_threads(base, repository):
    quoted = "".join(f"> {line}\n" for line in f"--- a/src/ring.c\n+++ b/src/ring.c\n{hunk(line=5)}".split("\n"))
    reply = mail("r", f"Re: [PATCH] {TITLE}", f"{quoted}\n{POINT}", BEN, 5, ["p"])
    second = mailed(repository, "q", "PATCH v2", GROWN.replace("spare_slots", "2"), 99)
    feed(base, mailed(repository) + reply + second)
    repository.commit(TITLE, GROWN.replace("spare_slots", "3"))
    review = base.why(repository.ring, LINE).review
    assert (review.discussion, review.link) == ("q@x", "subject")
    assert [(each.discussion, each.text) for each in review.threads] == [("p@x", POINT)]


def test_a_common_subject_is_no_link(base, repository):
    feed(base, pull(title="Fix a typo"))
    repository.commit("Fix a typo")
    assert link(base, repository) is None


def test_threads_come_nearest_first(base, repository):
    def thread(number, line, function):
        return inline(number, f"Point {number}.", code=hunk(f"+\tstep{number}();", function, line), line=line)

    threads = [thread(1, 90, "void far(void)"), thread(2, 12, "void next(void)"), thread(3, 30, "int ring_grow(void)")]
    feed(base, pull([*threads, inline(4, line=43), inline(5, path="src/log.c", line=LINE)]))
    repository.commit("Make room (#7)")
    near = base.why(repository.ring, LINE).review.threads
    assert [(each.ref[-1], each.match) for each in near] == [
        ("4", "code"),
        ("3", "function"),
        ("2", "file"),
        ("1", "file"),
    ]
    assert len(base.why(repository.ring, LINE, 1).review.threads) == 1


@pytest.mark.parametrize("words", ["birds/waders/heron!7", "!7"])
def test_a_merge_request_is_named_by_its_merge(wren, repository, words):
    feed(wren, json.dumps(gitlab_server.merge_request()), json.dumps(gitlab_server.issue()))
    repository.git("remote", "add", "origin", "git@gitlab.example.org:birds/waders/heron.git")
    repository.branch("grow")
    repository.commit("Make room")
    repository.merge("grow", f"Merge branch 'grow' into 'main'\n\nCloses #7\n\nSee merge request {words}")
    assert link(wren, repository) == ("gitlab.example.org/birds/waders/heron!7", "merge")


@pytest.mark.parametrize(
    "trailer",
    [
        f"Change-Id: {gerrit_server.CHANGE_ID}",
        "Reviewed-on: https://review.example.org/r/c/birds/heron/+/41",
        "Reviewed-on: https://review.example.org/r/41",
    ],
)
def test_a_gerrit_change_is_named_by_a_trailer(wren, repository, trailer):
    feed(wren, json.dumps(gerrit_server.change(site="https://review.example.org/r")))
    repository.commit(f"Make room\n\n{trailer}")
    assert link(wren, repository) == ("review.example.org/c/41", "trailer")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("See merge request birds/tern!7", "ingest the merge requests of birds/tern"),
        (f"Change-Id: I{'6' * 40}", "ingest its Gerrit project"),
        (
            "Reviewed-on: https://review.example.org/c/wren/+/7",
            "`reviewkb ingest https://review.example.org/c/wren/+/7`",
        ),
    ],
)
def test_a_review_on_another_forge_is_not_the_pull_request_of_that_number(wren, repository, words, advice):
    repository.commit(f"Make room\n\n{words}")
    found = wren.why(repository.ring, LINE)
    assert found.review is None and advice in found.notices[0]
