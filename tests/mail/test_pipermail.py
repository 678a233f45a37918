import pytest

from ingest.items import BadInput
from ingest.mail import pipermail_page
from tests.mail.samples import DIFF, mail, record

SENDER = "ada at example.org (Ada Quill)"
PAGE = """<HTML><HEAD><META http-equiv="Content-Type" content="text/html; charset=us-ascii">
<LINK REL="made" HREF="mailto:tern-talk%40example.org?Subject=Re%3A%20Rings&In-Reply-To=%3Cone%40example.org%3E">
</HEAD><BODY><H1>[Tern-Talk] Rings &amp; masks</H1>
<B>Ada Quill</B> <A HREF="mailto:tern-talk%40example.org" TITLE="a > b">ada at example.org
</A><BR><I>Mon Jun  1 05:00:00 PDT 2020</I>
<!--beginarticle-->
<PRE>&gt;<i> Is a &lt; b?
</I>
See <A HREF="https://example.org/">https://example.org/</A> for &#228;.
&gt;From now on it is.
</PRE>
<!--endarticle-->
<a href="https://example.org/cgi-bin/mailman/listinfo/tern-talk">More information about the list</a></BODY></HTML>"""


def page(text):
    (found,) = pipermail_page.parse(text.encode())
    return found


def test_a_page_gives_the_same_record_as_the_text_of_its_mail():
    body = "> Is a < b?\n\nSee https://example.org/ for ä.\nFrom now on it is.\n"
    assert page(PAGE) == record(mail(body, From=SENDER, Subject="[Tern-Talk] Rings & masks"))
    assert (page(PAGE).project, page(PAGE).title) == ("tern-talk", "Rings & masks")


def test_a_page_has_a_url_if_it_was_saved_with_one():
    url = "https://example.org/pipermail/tern-talk/2020-June/000001.html"
    assert page(f"<!-- saved from url=(0061){url} -->\n{PAGE}").messages[0].url == url


def test_an_old_page_names_its_parent_and_not_itself():
    old = PAGE.replace("Re%3A%20", "").replace("%3Cone%40example.org%3E", "parent%40example.org")
    assert (page(old).envelope.message_id, page(old).envelope.references) == (None, ("parent@example.org",))


@pytest.mark.parametrize(("text", "cause"), [("<H1>June</H1>", "not a pipermail article"), (PAGE[:500], "cut off")])
def test_a_page_that_is_no_whole_article_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        page(text)


@pytest.mark.parametrize(("body", "is_reply"), [("Looks good.", True), (DIFF, False)])
def test_replies_are_told_from_patches_though_re_is_dropped(body, is_reply):
    data = mail(body, From=SENDER, Subject="[PATCH 1/2] Wrap", In_Reply_To="<cover@example.org>")
    assert record(data).envelope.is_reply == is_reply


def test_a_patch_after_next_part_is_found_and_mended():
    diff = "--- a/g.ll\n+++ b/g.ll\n@@ -0,0 +1 @@\n+ at size = global i32 0\n"
    found = record(mail(f"Attached.\n-- \nAda\n-------------- next part --------------\n{diff}", From=SENDER))
    assert found.messages[0].text == "Attached."
    assert found.messages[0].commit.diff == diff.replace(" at ", "@")
