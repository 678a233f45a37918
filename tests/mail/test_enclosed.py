import base64
import bz2
import gzip

import pytest

from ingest.mail import parser
from tests.mail.samples import DIFF, mail, message, multipart, quoted, record
from tests.sources.samples import tarred, zipped

NAK = "NAK, the ring would leak."
LIST = {"List_Id": "<tern-dev.lists.example.org>"}
BO = mail(NAK, From="Bo Reed <bo@example.org>", Message_ID="<bo@example.org>").decode()
ENCLOSED = f"Content-Type: message/rfc822\n\n{BO}"
PATCH = f"From {'ab' * 20} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] ring: wrap\n\nIt overflowed.\n---\n{DIFF}"


def words_by_writer(data):
    return [(found.author.name, found.text) for each in parser.parse(data) for found in each.messages]


@pytest.mark.parametrize("wrap", [
    lambda **fields: multipart("\nThe list has wrapped this mail.", ENCLOSED, "\nA footer.", **fields),
    lambda **fields: mail(BO, Content_Type="message/rfc822", **fields),
])  # fmt: skip
def test_a_wrapped_mail_is_one_mail_known_by_both_ids(wrap):
    found = record(wrap(From="Bo Reed via tern-dev <tern-dev@lists.example.org>", **LIST))
    assert (found.messages[0].author.address, found.messages[0].text) == ("bo@example.org", NAK)
    assert (found.envelope.message_id, found.envelope.aliases) == ("one@example.org", ("bo@example.org",))
    assert found.project == "tern-dev"


@pytest.mark.parametrize("sender", ["Ada Quill <ada@example.org>", "Ada Quill via tern-dev <tern-dev@example.org>"])
@pytest.mark.parametrize("note", ["", "For the record."])
@pytest.mark.parametrize("kind", ["message/rfc822", "message/global", 'application/octet-stream; name="bo.eml"'])
def test_an_attached_mail_is_its_own_writers(sender, note, kind):
    data = multipart(f"\n{note}", f"Content-Type: {kind}\n\n{BO}", From=sender, Subject="Fwd: Ring buffers")
    assert words_by_writer(data) == [("Ada Quill", note), ("Bo Reed", NAK)]


FIELDS = "From: Bo Reed <bo@example.org>\nDate: 1 June 2020 at 14:00\nSubject: Rings\nTo: Ada\n"


@pytest.mark.parametrize("note", ["", "For the record."])
@pytest.mark.parametrize(
    ("prefix", "pasted"),
    [
        ("Fwd:", f"---------- Forwarded message ---------\n{FIELDS}\n{NAK}"),
        ("", f"-------- Forwarded Message --------\n{FIELDS}\n{NAK}"),
        ("Fwd:", f"Begin forwarded message:\n\n{quoted(FIELDS + chr(10) + NAK)}"),
        ("Fwd:", quoted(f"Begin forwarded message:\n\n{FIELDS}\n{NAK}")),
        ("Re:", f"----------  Forwarded Message  ----------\n{FIELDS}\n{NAK}"),
        ("Fw:", f"-----Original Message-----\n{FIELDS}\n{quoted(NAK)}"),
        ("WG:", f"Von: Bo Reed <bo@example.org>\nGesendet: Montag, 1. Juni 2020 14:00\nAn: Ada\nBetreff: R\n\n{NAK}"),
        (
            "转发：",
            f"发件人：Bo Reed <bo@example.org>\n发送时间：2020年6月1日 14:00\n收件人：Ada\n主题：Rings\n\n{NAK}",
        ),
    ],
)
def test_a_pasted_mail_is_recovered_as_its_own_writers(note, prefix, pasted):
    data = mail(f"{note}\n\n{pasted}\n", Subject=f"{prefix} Rings")
    assert words_by_writer(data) == [("Ada Quill", note), ("Bo Reed", NAK)]
    inner = parser.parse(data)[1]
    assert (inner.messages[0].kind, inner.messages[0].created_at) == ("recovered", "2020-06-01")
    assert inner.envelope.references == ("one@example.org",)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("Forwarded message from Bo", "End forwarded message"), ("Start of forwarded mail", "End of forwarded mail")],
)
def test_words_below_the_end_of_a_forward_are_the_forwarders(opening, closing):
    data = mail(f"----- {opening} -----\n\n{FIELDS}\n{NAK}\n\n----- {closing} -----\n\nI think it is fine.\n")
    assert words_by_writer(data) == [("Ada Quill", "I think it is fine."), ("Bo Reed", NAK)]


ADA = mail("Rings are fine.").decode()
RULE = "\n\n" + "-" * 30 + "\n\n"
DIGEST = {"From": "tern-dev-request@example.org", "Subject": "tern-dev Digest, Vol 3, Issue 1", **LIST}


@pytest.mark.parametrize(
    "data",
    [
        multipart(f"\n{ADA}", f"\n{BO}", subtype="digest", **DIGEST | {"Subject": "Today"}),
        multipart("\nToday's Topics:", f"Content-Type: message/rfc822\n\n{ADA}", ENCLOSED, **DIGEST),
        mail(f"Topics\n\n{'-' * 70}\n\nMessage: 1\n{ADA}{RULE}Message: 2\n{BO}{RULE}End of Digest\n", **DIGEST),
    ],
)
def test_a_digest_gives_its_mails_and_nothing_else(data):
    assert words_by_writer(data) == [("Ada Quill", "Rings are fine."), ("Bo Reed", NAK)]
    assert {each.project for each in parser.parse(data)} == {"tern-dev"}


def attached(data):
    return f"Content-Type: application/x-any\nContent-Transfer-Encoding: base64\n\n{base64.encodebytes(data).decode()}"


@pytest.mark.parametrize(
    "pack",
    [bytes, gzip.compress, bz2.compress, lambda data: zipped({"1.patch": data}),
     lambda data: data.decode().encode("utf-16"),
     lambda data: gzip.compress(tarred({"1.patch": data, "notes.txt": data}))],
)  # fmt: skip
def test_a_patch_attached_to_a_reply_counts_however_it_is_packed(pack):
    found = record(multipart("\nTry this.", attached(pack(PATCH.encode())), Subject="Re: Rings"))
    commit = found.messages[0].commit
    assert (found.kind, found.files, found.messages[0].text) == ("patch", ("src/ring.c",), "Try this.")
    assert (commit.sha, commit.subject, commit.text, commit.diff) == ("ab" * 20, "ring: wrap", "It overflowed.", DIFF)


@pytest.mark.parametrize("part", [attached(gzip.compress(PATCH.encode())[:-30]), attached(b"abcd" * 9).rstrip()[:-3]])
def test_a_damaged_attachment_costs_no_words(part):
    found = message(multipart("\nTry this.", part))
    assert (found.text, found.commit) == ("Try this.", None)


def test_a_diff_pasted_into_a_reply_is_a_patch_only_if_signed_off():
    assert record(mail(f"Like so?\n\n{DIFF}", Subject="Re: Rings")).files == ()
    signed = f"Wrap it.\n\nSigned-off-by: Ada Quill <ada@example.org>\n---\n{DIFF}"
    assert record(mail(signed, Subject="Re: Rings")).files == ("src/ring.c",)


def test_a_patchs_own_header_is_not_text():
    header = "From: Bo <bo@example.org>\nTo: Ada <ada@example.org>\nSubject: [PATCH] ring: wrap\nMIME-Version: 1.0\n"
    found = message(mail(f"{header}Content-Type: text/plain; charset=UTF-8\n\nIt overflowed.\n---\n{DIFF}"))
    assert (found.text, found.commit.diff) == ("It overflowed.", DIFF)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("first", ["Shall it wrap?", f"Shall it wrap?\n---\n{DIFF}"])
def test_an_attached_mbox_is_its_writers_mails(pack, first):
    mails = [mail(first, From="Cy Marsh <cy@example.org>", Message_ID="<cy@example.org>").decode(), BO]
    box = "".join(f"From x@example.org Mon Jun  1 12:00:00 2020\n{each}\n\n" for each in mails)
    encoded = base64.encodebytes(pack(box.replace("Ring buffers", "Re: Rings").encode())).decode()
    data = multipart("\nThe thread.", f"Content-Type: application/mbox\nContent-Transfer-Encoding: base64\n\n{encoded}")
    assert words_by_writer(data) == [("Ada Quill", "The thread."), ("Cy Marsh", "Shall it wrap?"), ("Bo Reed", NAK)]
    assert parser.parse(data)[0].messages[0].commit is None


def test_a_forward_of_a_forward_has_each_writers_words():
    def pasted(name, words):
        return f"\n\n---------- Forwarded message ---------\nFrom: {name} <x@example.org>\nTo: tern\n\n{words}"

    data = mail("See this." + pasted("Cy Marsh", "Passing on.") + pasted("Bo Reed", NAK), Subject="Fwd: Rings")
    assert words_by_writer(data) == [("Ada Quill", "See this."), ("Cy Marsh", "Passing on."), ("Bo Reed", NAK)]


def test_a_digest_in_another_language():
    fields = {"From": "tern-request@example.org", "Subject": "Resumen de tern, Vol 3, Envío 4"}
    rule = f"\n\n{'-' * 30}\n\n"
    end = f"{rule}Subject: Pie de página\n\nLa lista tern{rule}Fin de {fields['Subject']}\n*****\n"
    plain = mail(f"Asuntos del día:\n\n{'-' * 70}\n\n{BO}{end}", **fields)
    for data in (plain, multipart("\nAsuntos del día:", ENCLOSED, **fields)):
        assert words_by_writer(data) == [("Bo Reed", NAK)]
