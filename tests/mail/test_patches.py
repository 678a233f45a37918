import pytest

from ingest import diffs
from ingest.mail import zones
from ingest.records import Code, Commit
from tests.mail.samples import DIFF, mail, message, quoted, record, words

SHA = "ab" * 20
LOG = "A full ring overwrote its head.\n\nSigned-off-by: Ada Quill <ada@example.org>"
STAT = " src/{old => }/ring.c | 4 +++-\n 1 file changed, 3 insertions(+), 1 deletion(-)\n"
LINES = DIFF.splitlines()


def review(*pieces, marks="> "):
    """Each slice of the patch is quoted, and each string is written between."""
    parts = (piece if isinstance(piece, str) else quoted("\n".join(LINES[piece]), marks) for piece in pieces)
    return zones.split("\n".join(parts)).remarks


def test_format_patch_output():
    body = f"From: Bo Reed <bo@example.org>\n\n{LOG}\n---\nv2: use a mask\n\n{STAT}\n{DIFF}-- \n2.43.0\n\n"
    found = record(f"From {SHA} Mon Sep 17 00:00:00 2001\n".encode() + mail(body, Subject="[PATCH v2] ring: wrap"))
    assert (found.kind, found.files) == ("patch", ("src/ring.c",))
    assert found.messages[0].text == f"{LOG}\nv2: use a mask"
    commit = Commit(sha=SHA, subject="ring: wrap", text=LOG, diff=DIFF, patch_id=diffs.patch_id(DIFF))
    assert found.messages[0].commit == commit
    assert "@@" not in found.messages[0].body


def test_a_diff_in_a_reply_is_a_suggestion_and_changes_no_files():
    found = record(mail(f"How about this?\n\n{DIFF}\nIt is untested.", Subject="Re: [PATCH] ring: wrap"))
    assert found.files == ()
    assert found.messages[0].text == "How about this?\n\nIt is untested."
    assert found.messages[0].commit == Commit(diff=DIFF)


@pytest.mark.parametrize(
    ("diff", "path"),
    [
        (f"Index: a.c\n{'=' * 67}\n--- a.c\t(revision 4)\n+++ a.c\t(working copy)\n@@ -1 +1 @@\n-a\n+b", "a.c"),
        ("diff --git a/old.c b/new.c\nsimilarity index 100%\nrename from old.c\nrename to new.c", "new.c"),
        ("diff --git a/a.png b/a.png\nindex 1..2\nGIT binary patch\nliteral 3\nKcmZ\n\nliteral 0\nHcmV", "a.png"),
        ("diff --git a/run b/run\nold mode 100644\nnew mode 100755", "run"),
        ("diff --cc ring.c\nindex 1,2..3\n--- a/ring.c\n+++ b/ring.c\n@@@ -1,2 -1,2 +1,2 @@@\n -a\n +b", "ring.c"),
        (DIFF.replace("\n \n", "\n\n").replace("tail++ & ", "tail++ &\n"), "src/ring.c"),
        (quoted(DIFF, "    "), "src/ring.c"),
    ],
    ids=["subversion", "rename", "binary", "mode", "merge", "mangled", "indented"],
)  # fmt: skip
def test_other_diffs_are_not_words(diff, path):
    found = zones.split(f"Before.\n\n{diff.rstrip()}\n\nAfter.")
    assert [remark.text for remark in found.remarks] == ["Before.\n\nAfter."]
    assert diffs.paths(found.diff) == [path]


def test_a_patch_under_an_outlook_header_is_not_the_writers():
    found = zones.split(f"Looks fine.\n\nFrom: Bo Reed\nSent: Monday\n\nWrap it.\n\n{DIFF}")
    assert (found.diff, found.remarks[0].text) == (None, "Looks fine.")


def test_a_patch_pasted_with_its_header_is_the_writers():
    text = (
        f"Try this.\n\nFrom: Ada <ada@example.org>\nDate: Mon, 1 Jun 2020\nSubject: [PATCH] wrap\n\n{LOG}\n---\n{DIFF}"
    )
    assert (zones.split(text).diff, words(text)) == (DIFF, f"Try this.\n\n{LOG}")


@pytest.mark.parametrize("marks", ["> ", ">", ">> ", "> > "])
def test_each_remark_of_a_review_has_its_place(marks):
    first, second = review(slice(9), "Was this wrong?\n", slice(9, 11), "Why EBUSY?\n", slice(11, 99), marks=marks)
    assert first.code == Code(path="src/ring.c", line=43, hunk="\n".join(LINES[4:9]), side="old")
    assert second.code == Code(path="src/ring.c", line=44, hunk="\n".join(LINES[4:11]), side="new")
    assert second.quote.endswith("return -EBUSY;")
    assert diffs.function_at_end(second.code.hunk, second.code.path) == "ring_push"


def test_an_empty_context_line_before_a_remark_is_counted_after_it():
    _, second = review(slice(8), "Unused?\n", slice(8, 10), "Racy.")
    assert second.code.line == 43


def test_after_a_snip_the_line_is_unknown():
    (remark,) = review(slice(7), "[...]\n", slice(11, 12), "Why a mask?")
    assert remark.code == Code(path="src/ring.c", hunk=LINES[11])


def test_an_answer_to_a_remark_on_code_has_both():
    text = quoted("\n".join(LINES[:11]), ">> ") + ">\n> Why EBUSY?\n\nThe caller retries."
    (remark,) = zones.split(text).remarks
    assert (remark.quote, remark.code.path, remark.code.line) == ("Why EBUSY?", "src/ring.c", 44)


def test_words_quoted_after_a_whole_hunk_are_not_code():
    (remark,) = zones.split(quoted(f"{DIFF}\nDoes that help?") + "\nIt does.").remarks
    assert remark.code is None
    assert remark.quote.endswith("Does that help?")


def test_a_sign_off_under_the_patch_is_about_no_line():
    (remark,) = message(mail(quoted(DIFF) + "\nLooks good.\n\nReviewed-by: Bo Reed <bo@example.org>")).remarks
    assert (remark.code, remark.text) == (None, "Looks good.\n\nReviewed-by: Bo Reed <bo@example.org>")


def test_a_long_hunk_is_cut_but_keeps_its_line_and_function():
    hunk = "+++ b/ring.c\n@@ -0,0 +1,300 @@\n+int ring_fill(void)\n+{\n" + "+\tpush();\n" * 100
    (remark,) = zones.split(quoted(hunk) + "\nUse a loop.").remarks
    assert (remark.code.line, remark.code.function) == (102, "ring_fill")
    assert remark.code.hunk.count("\n") == 60
    assert diffs.last_line(remark.code.hunk) == 102


def test_gits_version_is_no_text_where_an_editor_has_padded_the_lines():
    padded = f"It overflowed.\n---\n{DIFF}-- \n2.44.0\n".replace("\n", "  \n")
    assert message(mail(padded)).text == "It overflowed."
