import base64

import pytest

from ingest import limits
from ingest.items import BadInput
from ingest.mail import mime
from tests.mail.samples import DIFF, mail, message, multipart, record

TEXT = "Größe prüfen, s'il vous plaît."


@pytest.mark.parametrize(
    ("body", "charset", "encoding"),
    [
        (TEXT.encode(), "utf-8", "8bit"),
        (TEXT.encode("latin-1"), "iso-8859-1", None),
        (TEXT.encode("latin-1"), "x-unknown", None),
        (TEXT.encode(), "iso-8859-1", None),
        (b"Gr=C3=B6=C3=9Fe pr=C3=BCfen, s'il v=\nous pla=C3=AEt.", "utf-8", "Quoted-Printable"),
        (base64.encodebytes(TEXT.encode()), "utf-8", "base64"),
        (base64.encodebytes(TEXT.encode("utf-16")), "utf-16", "base64"),
        (base64.b64encode(TEXT[:1].encode()) + b"\n" + base64.b64encode(TEXT[1:].encode()), "utf-8", "base64"),
        (base64.encodebytes(TEXT.encode()) + b"\n-- \ntern-dev mailing list\n", "utf-8", "base64"),
        (TEXT.encode(), "utf-8", "base64"),
    ],
)
def test_charsets_and_transfer_encodings(body, charset, encoding):
    data = mail(body, Content_Type=f"text/plain; charset={charset}", Content_Transfer_Encoding=encoding)
    assert message(data).text == TEXT


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"\n\n" + data + b"\n\n",
        lambda data: b"From ada@example.org Mon Jun  1 12:00:00 2020\n" + data,
    ],
)
def test_however_it_was_saved_a_mail_gives_the_same_record(save):
    data = mail(f"> Why?\n\n{TEXT}\n\n{DIFF}")
    assert record(save(data)) == record(data)


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("=?utf-8?q?Gr=C3=B6=C3=9Fe_pr=C3=BCfen?=", "Größe prüfen"),
        ("=?utf-8?b?R3I=?=\n =?utf-8?b?w7bDn2U=?= now", "Größe now"),
        ("plain =?broken", "plain =?broken"),
        ("folded\n\tover  lines", "folded over lines"),
        ("Größe", "Größe"),
    ],
)
def test_encoded_and_folded_headers(subject, expected):
    assert mime.read(mail(Subject=subject)).subject == expected


def test_a_body_with_no_empty_line_before_it():
    assert mime.read(b"Subject: Rings\nThey are full.\n\nAgain.").text == "They are full.\n\nAgain."


def test_flowed_text_is_joined_within_each_quote_level():
    body = "> Is the ring \n> full?\nIt is full, \nand stays so.\n From now on.\n-- \nAda\n"
    (remark,) = message(mail(body, Content_Type="text/plain; format=flowed")).remarks
    assert (remark.quote, remark.text) == ("Is the ring full?", "It is full, and stays so.\nFrom now on.")


def test_flowed_text_may_break_inside_a_word():
    assert message(mail("back \npressure", Content_Type="text/plain; format=Flowed; delsp=yes")).text == "backpressure"


def test_html_only_mail_keeps_its_quotes_apart():
    body = (
        "<html><head><style>p {color: red}</style></head><body><!-- hidden -->"
        "<blockquote>Is a &lt; b?</blockquote><p>Yes,\n always.<br>See:</p><pre>if (a)\n  b();</pre></body></html>"
    )
    (remark,) = message(mail(body, Content_Type="text/html")).remarks
    assert (remark.quote, remark.text) == ("Is a < b?", "Yes, always.\nSee:\n\nif (a)\n  b();")


@pytest.mark.parametrize(("plain", "expected"), [("Plain.", "Plain."), ("", "Rich.")])
def test_of_alternatives_plain_text_is_read_unless_it_is_empty(plain, expected):
    data = multipart("Content-Type: text/html\n\n<b>Rich.</b>", f"\n{plain}", subtype="alternative")
    assert message(data).text == expected


@pytest.mark.parametrize("kind", ["text/x-patch", 'application/octet-stream; name="ring.diff"'])
def test_an_attached_patch_is_the_mails_commit(kind):
    attachment = (
        f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\n\n{base64.b64encode(DIFF.encode()).decode()}"
    )
    log = "Content-Type: text/plain\nContent-Disposition: attachment; filename=log\n\nNot my words."
    found = record(multipart("\nSee the patch.", attachment, log))
    assert (found.kind, found.files) == ("patch", ("src/ring.c",))
    assert (found.messages[0].text, found.messages[0].commit.diff) == ("See the patch.", DIFF)


def test_an_inner_boundary_may_begin_with_the_outer():
    inner = "Content-Type: multipart/alternative; boundary=cut2\n\n--cut2\n\nInside.\n--cut2--"
    assert message(multipart(inner, "\nAfter.")).text == "Inside.\nAfter."


def test_a_multipart_that_is_cut_off_or_flattened_keeps_its_text():
    assert message(multipart("\nHalf a mail").removesuffix(b"--cut--\n")).text == "Half a mail"
    assert message(mail("Flat.", Content_Type="multipart/mixed; boundary=gone")).text == "Flat."


def test_parts_nested_past_the_limit_are_refused():
    levels = range(limits.MIME_DEPTH + 5)
    body = "".join(f"--b{level}x\nContent-Type: multipart/mixed; boundary=b{level + 1}x\n\n" for level in levels)
    with pytest.raises(BadInput, match="nested more than 50 deep"):
        mime.read(mail(body, Content_Type="multipart/mixed; boundary=b0x"))


@pytest.mark.parametrize("data", [b"", b"Just some words.\n", b"Colour: red\n\nNo mail."])
def test_what_has_no_mail_header_is_refused(data):
    with pytest.raises(BadInput, match="not a mail"):
        mime.read(data)


@pytest.mark.parametrize(
    "subject",
    [
        b"Re:=?utf-8?Q?=D0=A9=D0=B8=D1=82?=",
        b"Re: =?utf-8?B?0KnQ?=\n =?utf-8?B?uNGC?=",
        b"Re: =?utf-8*ru?B?0KnQuA?==?utf-8?B?0YI?=",
        "Re: Щит".encode("koi8-r"),
    ],
)
def test_subjects_as_mailers_really_encode_them(subject):
    data = b"Subject: " + subject + b"\n" + mail(Subject=None, Content_Type="text/plain; charset=koi8-r")
    assert record(data).title == "Щит"


def test_accents_are_composed():
    assert message(mail("Cafe\u0301\n")).text == "Caf\xe9"
