import pytest

from ingest.records import Person
from tests.relays.mails import DATE, DIFF, HUNK, SHA, gist, read
from tests.relays.render import LIST_FOOTER

URL = "https://github.com/llvm/llvm-project/pull/42"
SUBJECT = "[llvm] [Tern][Spill] Scale slots (PR #42)"
PATCH = (
    f"From {SHA} Mon Sep 17 00:00:00 2001\nFrom: Ada Byron <ada@example.org>\nDate: Mon, 6 May 2024\n"
    f"Subject: [PATCH 1/2] Scale every\n slot\n\nThey differ in size.\n---\n lib/Spill.cpp | 1 +\n\n{DIFF}"
)


def relayed(body, subject=SUBJECT, sender="Bo Lind via llvm-commits <llvm-commits@lists.llvm.org>", **fields):
    return read(sender, subject, f"{body}\n{LIST_FOOTER}", **fields)


def test_a_comment_belongs_to_its_writer_and_its_pull_request():
    record = relayed(f"\nbo-l wrote:\n\n> Why four?\n\nHistory.\n\n{URL}", Reply_To="Ada <ada@example.org>")
    assert (record.key, record.url, record.title) == ("llvm/llvm-project#42", URL, "[Tern][Spill] Scale slots")
    (message,) = record.messages
    assert message.author == Person(login="bo-l", name="Bo Lind")
    assert [(remark.quote, remark.text) for remark in message.remarks] == [("Why four?", "History.")]
    assert (message.ref, message.created_at, record.author) == (None, DATE, None)


@pytest.mark.parametrize(
    "sender",
    ["None via llvm-commits <llvm-commits@lists.llvm.org>", "via llvm-commits <llvm-commits@lists.llvm.org>",
     "llvm-commits at lists.llvm.org (via llvm-commits)"],
)  # fmt: skip
def test_a_writer_without_a_display_name_has_only_a_login(sender):
    assert relayed(f"bo-l wrote:\n\nFine.\n\n{URL}", sender=sender).messages[0].author == Person(login="bo-l")


def test_an_inline_comment_keeps_its_hunk_apart():
    hunk = f"{HUNK}\n{'-' * 16}\n+  return size;"
    (message,) = relayed(f"\n{'=' * 16}\n{hunk}\n{'-' * 16}\nbo-l wrote:\n\nOverflow?\n\n{URL}").messages
    assert (message.kind, message.text) == ("inline", "Overflow?")
    assert (message.code.hunk, message.code.line, message.code.path) == (hunk, 12, None)


@pytest.mark.parametrize(
    ("line", "action"),
    [("approved this pull request.", "approved"), ("commented:", None),
     ("requested changes to this pull request.", "changes_requested")],
)  # fmt: skip
@pytest.mark.parametrize("words", ["", "See the notes."])
def test_a_review_keeps_its_verdict(line, action, words):
    record = relayed(f"https://github.com/bo-l {line}\n\n{words}\n\n{URL}")
    assert gist(record) == [("review", "bo-l", action, words)]


@pytest.mark.parametrize(("description", "text"), [("Slots differ.", "Slots differ."), ("None", "")])
@pytest.mark.parametrize("escape", ["", ">"])
def test_the_first_mail_gives_description_commits_and_files(description, text, escape):
    record = relayed(f"https://github.com/ada created {URL}\n\n{description}\n\n{escape}{PATCH}")
    assert gist(record) == [("description", "ada", None, text)]
    assert (record.messages[0].ref, record.author.login, record.state) == (URL, "ada", "open")
    (commit,) = record.commits
    assert (commit.sha, commit.subject, commit.text) == (SHA, "Scale every slot", "They differ in size.")
    assert (commit.diff, record.files) == (DIFF, ("lib/Spill.cpp",))


def test_spaces_at_the_ends_of_lines_change_nothing():
    body = f"https://github.com/ada created {URL}\n\nSlots differ.\n\n{PATCH}"
    assert relayed(body.replace("\n", "  \n")) == relayed(body)


def test_a_push_gives_files_and_no_text():
    record = relayed(f"https://github.com/ada updated {URL}\n\n{PATCH}\n{PATCH.replace('Spill.', 'Slot.')}")
    assert gist(record) == [("event", "ada", "pushed", "")]
    assert (len(record.commits), record.files) == (2, ("lib/Spill.cpp", "lib/Slot.cpp"))


@pytest.mark.parametrize(
    ("verb", "action", "state", "draft"),
    [("closed", "closed", "closed", None), ("reopened", "reopened", "open", None),
     ("edited", "edited", None, None), ("ready_for_review", "ready", None, False),
     ("converted_to_draft", "draft", None, True), ("auto_merge_enabled", None, None, None)],
)  # fmt: skip
def test_other_events(verb, action, state, draft):
    record = relayed(f"https://github.com/bo-l {verb} {URL}")
    assert (gist(record), record.state, record.draft) == ([("event", "bo-l", action, "")], state, draft)


def test_an_edit_is_no_second_comment():
    assert gist(relayed(f"bo-l edited a comment:\n\nFine.\n\n{URL}")) == [("event", "bo-l", "edited", "")]


def test_the_summary_gives_author_labels_and_files_and_no_text():
    record = relayed(
        "llvmbot wrote:\n\n<!--LLVM PR SUMMARY COMMENT-->\n at llvm/pr-subscribers-backend-tern\n\n"
        "@llvm/pr-subscribers-clang-tidy\n\nAuthor: Ada Byron (ada)\n\n<details>\n<summary>Changes</summary>\n\n"
        f"Slots differ.\n\n---\nFull diff: {URL}.diff\n\n\n2 Files Affected:\n\n"
        f"- (modified) lib/Spill.cpp (+1-2) \n- (added) test/spill (wide).ll (+9) \n\n</details>\n\n{URL}"
    )
    assert (record.author, record.labels) == (Person(login="ada", name="Ada Byron"), ("backend:tern", "clang-tidy"))
    assert record.files == ("lib/Spill.cpp", "test/spill (wide).ll")
    assert (record.messages[0].author.is_bot, record.messages[0].text) == (True, "")


@pytest.mark.parametrize(
    ("subject", "title", "labels", "draft"),
    [("[Mlir-commits] [mlir] [mlir][tern] Fold (PR #42)", "[mlir][tern] Fold", (), None),
     ("[clang] [llvm] [clang] Fold (PR\n #42)", "[clang] Fold", (), None),
     ("[lldb] [llvm] Fold [again] (PR #42)", "Fold [again]", ("lldb",), None),
     ("[llvm] [WIP] [RFC] Fold (PR #42)", "[WIP] [RFC] Fold", (), True)],
)  # fmt: skip
def test_the_title_is_without_the_tags_that_the_relay_adds(subject, title, labels, draft):
    record = relayed(f"bo-l wrote:\n\nFine.\n\n{URL}", subject)
    assert (record.title, record.labels, record.draft) == (title, labels, draft)


def test_what_pipermail_did_is_undone():
    body = (
        f"\n{'=' * 16}\n at @ -1,1 +1,2 @@\n+ at table = global i32 0\n{'-' * 16}\nbo-l wrote:\n\n"
        f" at ada please look at this.\n\n{URL}\n-------------- next part --------------\nAn HTML attachment"
    )
    (message,) = read("llvm-commits at lists.llvm.org (Bo Lind via llvm-commits)", SUBJECT, body).messages
    assert message.code.hunk == "@@ -1,1 +1,2 @@\n+@table = global i32 0"
    assert (message.text, message.author) == ("@ada please look at this.", Person(login="bo-l", name="Bo Lind"))


def test_a_header_that_spilled_into_the_body_is_skipped():
    spilled = "Ada <ada at example.org>,\nMessage-ID:\nIn-Reply-To: <llvm.org/llvm/llvm-project/pull/42@github.com>"
    assert gist(relayed(f"{spilled}\n\n\nbo-l wrote:\n\nFine.\n\n{URL}")) == [("comment", "bo-l", None, "Fine.")]


def test_a_link_to_another_pull_request_stays_in_the_text():
    other = URL.replace("42", "41")
    record = relayed(f"bo-l wrote:\n\nAs in\n\n{other}\n\n{URL}")
    assert (record.number, record.messages[0].text) == (42, f"As in\n\n{other}")


@pytest.mark.parametrize("url", ["https://github.com/example/tern/pull/3", URL])
def test_a_person_who_starts_with_wrote_is_no_robot(url):
    record = read("Cy <cy@example.org>", "Slots", f"Bo wrote:\n\n> Where?\n\nHere:\n\n{url}\n")
    assert (record.key, record.messages[0].kind) == (None, "mail")


@pytest.mark.parametrize(
    ("subject", "body", "fields", "key"),
    [(f"Re: {SUBJECT}", f"bo-l wrote:\n> Why?\n> {URL}\n\nSpeed.", {}, "llvm/llvm-project#42"),
     (SUBJECT, "Speed.", {"In_Reply_To": "<llvm.org/llvm/llvm-project/pull/42@github.com>"}, "llvm/llvm-project#42"),
     (f"Re: {SUBJECT}", "Speed.", {"Cc": "llvm-commits@lists.llvm.org"}, "llvm/llvm-project#42"),
     ("Re: [example/tern] [Tern][Spill] Scale slots (PR #42)", "Speed.", {}, "example/tern#42"),
     ("Re: [PATCH] D9: [Tern][Spill] Scale slots", "Speed.", {"To": "cfe-commits@lists.llvm.org"},
      "reviews.llvm.org/D9"),
     ("Re: D9: [Tern][Spill] Scale slots", "Speed.",
      {"References": "<differential-rev-PHID-DREV-x-req@phab.example.org>"},
      "phab.example.org/D9"),
     ("Re: [Tern][Spill] Scale slots (PR #42)", "Speed.", {}, None)],
)  # fmt: skip
def test_a_direct_reply_joins_the_discussion_that_its_subject_names(subject, body, fields, key):
    record = read("Cy Okafor <cy@example.org>", subject, body, **fields)
    (message,) = record.messages
    assert (record.key, record.title, record.author) == (key, "[Tern][Spill] Scale slots", None)
    assert (message.kind, message.ref, message.text) == ("mail", "m1@example.org", "Speed.")


def test_a_body_that_only_the_relay_writes_is_its_own_under_any_reply_mark():
    record = relayed(f"{'=' * 16}\n{HUNK}\n{'-' * 16}\nbo-l wrote:\n\nOverflow?\n\n{URL}", f"Re: {SUBJECT}")
    assert (record.title, gist(record)) == ("[Tern][Spill] Scale slots", [("inline", "bo-l", None, "Overflow?")])
