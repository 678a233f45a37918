import re

import pytest

from tests.mail.samples import mail, message, multipart

BLOCK = "From: Bo Reed<br>Sent: Monday, June 1, 2020 9:00 AM<br>To: tern-dev<br>Subject: Ring buffers"
WHY, ANSWER = "Why does the ring stall?", "It waits for the tide."


def page(*paragraphs):
    return "".join(f"<p>{each}</p>" for each in paragraphs)


def alone(html):
    return mail(html, Content_Type="text/html")


def with_plain_text(html):
    text = re.sub("<[^>]+>", "", html.replace("</p>", "\n\n").replace("<br>", "\n"))
    return multipart(f"\n{text}", f"Content-Type: text/html\n\n{html}", subtype="alternative")


@pytest.mark.parametrize("form", [alone, with_plain_text])
@pytest.mark.parametrize("paint", ['<span style="font-size:9pt; color:#C00000">{}</span>', "<font color=red>{}</font>"])
def test_coloured_answers_are_the_writers_words(form, paint):
    more = f"Is it tested? {paint.format('Not yet.')}"
    found = message(form(page("Answers inline.", BLOCK, WHY, paint.format(ANSWER), more, "LGTM")))
    assert [remark.text for remark in found.remarks] == ["Answers inline.", ANSWER, "Not yet."]
    assert found.remarks[1].quote == WHY


def test_a_coloured_answer_inside_a_blockquote():
    html = f"<p>Answers in green.</p><blockquote>{page(WHY, f'<font color=green>{ANSWER}</font>')}</blockquote>"
    assert message(alone(html)).text == f"Answers in green.\n\n{ANSWER}"


@pytest.mark.parametrize(
    ("top", "old"),
    [
        ("Thanks.", (WHY, "<font color=red>LGTM</font>", "Bye")),
        ("See below.", (WHY, "<font color=navy>LGTM, Bo</font>")),
        ("See below.", (f"<font color=navy>{WHY}</font>", "<font color=navy>LGTM</font>", "Bye")),
        ("See below.", (WHY, "It is <font color=red>not safe</font>", "Bye")),
    ],
)
def test_the_older_mails_own_colours_make_no_answer(top, old):
    assert message(alone(page(top, BLOCK, *old))).text == top
