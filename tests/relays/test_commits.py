import pytest

from tests.relays import render
from tests.relays.mails import DIFF, SHA, gist, read

SENDER = "Bo Lind via llvm-commits <llvm-commits@lists.llvm.org>"
COMMIT_URL = f"https://github.com/llvm/llvm-project/commit/{SHA}"


def git_body(log):
    return (
        f"\nAuthor: Ada Byron\nDate: 2024-05-06T12:00:00+02:00\nNew Revision: {SHA}\n\nURL: {COMMIT_URL}\n"
        f"DIFF: {COMMIT_URL}.diff\n\nLOG: {log}\n\nAdded: \n    \n\nModified: \n    lib/Spill.cpp\n\n"
        f"Removed: \n    \n\n\n{'#' * 80}\n{DIFF.replace('diff --git', 'diff  --git')}\n"
    )


def committed(log, sender=SENDER):
    return read(sender, f"[llvm] {SHA[:7]} - {log.splitlines()[0]}", git_body(log))


@pytest.mark.parametrize(
    ("log", "key"),
    [("Scale slots (#42)\n\nThey \ndiff er.", "llvm/llvm-project#42"),
     ("Scale slots\n\nPull Request: https://github.com/llvm/llvm-project/pull/42", "llvm/llvm-project#42"),
     ("Scale slots\n\nReviewed By: bo\n\nDifferential Revision: https://reviews.llvm.org/D77", "reviews.llvm.org/D77")],
)  # fmt: skip
def test_a_commit_merges_the_review_that_it_names(log, key):
    record = committed(log)
    assert (record.key, record.title, record.state, record.merge_commit) == (key, "Scale slots", "merged", SHA)
    assert (gist(record), record.files) == ([("event", None, "merged", "")], ("lib/Spill.cpp",))
    assert (record.messages[0].commit.sha, record.messages[0].commit.diff) == (SHA, DIFF)
    assert "\ndiff " not in record.messages[0].commit.text


def test_a_revert_merges_its_own_pull_request():
    assert committed('Revert "Scale slots (#42)" (#43)').number == 43


@pytest.mark.parametrize(
    ("log", "sender"),
    [("Fix a typo", SENDER), ('Revert "Scale slots (#42)"\n\nIt broke the build.', SENDER),
     ('Revert "Scale slots"\n\nDifferential Revision: https://reviews.llvm.org/D77', SENDER),
     (f"Scale slots (#42)\n\n(cherry picked from commit {'2e' * 20})", SENDER),
     ("Scale slots (#42)", "Bo via llvm-branch-commits <llvm-branch-commits@lists.llvm.org>")],
)  # fmt: skip
def test_any_other_commit_is_a_discussion_of_its_own(log, sender):
    record = committed(log, sender)
    assert (record.kind, record.key, record.state) == ("patch", "m1@example.org", "merged")
    (message,) = record.messages
    assert (message.ref, message.author.name, message.text) == ("m1@example.org", "Ada Byron", log)


def test_subversion():
    body = (
        "Author: ada\nDate: Mon May  6 03:00:00 2014\nNew Revision: 345678\n\n"
        "URL: http://llvm.org/viewvc/llvm-project?rev=345678&view=rev\nLog:\nScale slots\n\n"
        "Differential revision: http://reviews.llvm.org/D77\n\nAdded:\n    llvm/trunk/test/spill.ll   (with props)\n"
        "      - copied, changed from r3, llvm/trunk/test/old.ll\nModified:\n    llvm/trunk/lib/Spill.cpp\n\n"
        f"Modified: llvm/trunk/lib/Spill.cpp\n{'=' * 78}\n--- llvm/trunk/lib/Spill.cpp (original)\n"
        "+++ llvm/trunk/lib/Spill.cpp Mon May  6 03:00:00 2014\n@@ -1,1 +1,2 @@\n    int a;\n+   int b;\n"
    )
    record = read(SENDER, "[llvm] r345678 - Scale slots", body)
    assert (record.key, record.merge_commit) == ("reviews.llvm.org/D77", "r345678")
    assert record.files == ("llvm/test/spill.ll", "llvm/lib/Spill.cpp")


def test_apache_before_2018():
    link = "http://git-wip-us.apache.org/repos/asf/tern"
    body = (
        f"Repository: tern\nUpdated Branches:\n  refs/heads/master 1234567 -> 1f1f1f1\n\n\nScale slots\n\n\n"
        f"Project: {link}/repo\nCommit: {link}/commit/1f\nTree: {link}/tree/1f\nDiff: {link}/diff/1f\n\n"
        f"Branch: refs/heads/master\nCommit: {SHA}\nParents: 1234567\nAuthor: Ada Byron <ada@example.org>\n\n{DIFF}"
    )
    record = read("bo@apache.org", "[1/2] tern git commit: Scale slots", body)
    assert (record.project, record.title, record.files) == ("apache/tern", "Scale slots", ("lib/Spill.cpp",))
    assert (record.author.address, record.envelope.parts) == ("ada@example.org", None)


def test_apache_since_2018():
    body = (
        "This is an automated email from the ASF dual-hosted git repository.\n\nbo pushed a commit to branch main\n"
        "in repository https://gitbox.apache.org/repos/asf/tern.git\n\n\n"
        f"commit {SHA}\nAuthor: Ada Byron <ada@example.org>\nAuthorDate: Mon May 6 10:00:00 2024 +0000\n\n"
        f"    Scale slots (#42)\n    \n    They differ.\n---\n{DIFF}"
    )
    record = read("bo@apache.org", "(tern) branch main updated: Scale slots (#42)", body)
    assert (record.key, record.state, record.messages[0].commit.text) == ("apache/tern#42", "merged", "They differ.")


def test_a_commit_tells_merged_from_abandoned_and_replies_find_it(base, tmp_path):
    def closed(number):
        body = f"https://github.com/bo closed https://github.com/llvm/llvm-project/pull/{number}"
        return render.mail(SENDER, f"[llvm] Scale slots (PR #{number})", "2024-05-06T10:00:09Z", body)

    time = "2024-05-06T10:00:00Z"
    mails = [
        closed(41),
        closed(42),
        render.mail(
            SENDER, "[llvm] 1f1f1f1 - Scale slots (#42)", time, git_body("Scale slots (#42)"), "c1@example.org"
        ),
        render.mail(SENDER, "[llvm] 1f1f1f1 - Fix a typo", time, git_body("Fix a typo"), "c2@example.org"),
        render.mail("Cy <cy@example.org>", "Re: Scale", time, "This broke a test.", "r1@example.org", "c1@example.org"),
        render.mail("Cy <cy@example.org>", "Re: Fix", time, "One more is left.", "r2@example.org", "c2@example.org"),
    ]
    (tmp_path / "list.mbox").write_text("".join(mails))
    base.ingest([tmp_path / "list.mbox"], embed=False)
    assert {row["key"]: row["decision"] for row in base.sql("select * from discussions")} == {
        "llvm/llvm-project#41": "closed", "llvm/llvm-project#42": "merged", "c2@example.org": "merged",
    }  # fmt: skip
    replies = base.sql("select discussion from messages where ref like 'r_@example.org' order by ref")
    assert [row["discussion"] for row in replies] == ["llvm/llvm-project#42", "c2@example.org"]
