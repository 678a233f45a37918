import pytest

from ingest import mailmap
from ingest.mail import addresses, subjects
from ingest.records import Envelope, Person
from tests.mail.samples import DIFF, mail, message, record

ADA = Person(name="Ada Quill", address="ada@example.org")


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("Mon, 1 Jun 2020 00:30:00 +0200", "2020-05-31T22:30:00Z"),
        ("Mon, 1 Jun 2020 14:00:00 +0200 CEST", "2020-06-01T12:00:00Z"),
        ("Mon, 1 Jun 2020 14:00:00 -0000", "2020-06-01T14:00:00Z"),
        ("1 Jun 20 14:00 PDT", "2020-06-01T21:00:00Z"),
        ("Mon Jun  1 14:00:00 2020 +0530", "2020-06-01T08:30:00Z"),
        ("Mon Jun  1 14:00:00 MDT 2020", "2020-06-01T20:00:00Z"),
        ("2020-06-01T14:00:00+02:00", "2020-06-01T12:00:00Z"),
        ("Mon, 1 Jun 2020 14:00:00 +50579034", "2020-06-01"),
        ("Mon, 1 Jun 2020 14:00:00", "2020-06-01"),
        ("Mon, 31 Feb 2020 14:00:00 +0000", None),
        ("soon", None),
    ],
)
def test_dates(date, expected):
    assert message(mail(Date=date)).created_at == expected


HOPS = (
    b"Received: by c.example.org; Wed, 3 Jun 2020 10:00:00 +0000\n"
    b"DKIM-Signature: v=1;\n\th=from:\n subject: x\n"
    b"Received: by b.example.org;\n\tTue, 2 Jun 2020 10:00:00 +0000\n"
    b"Received: by a.example.org\n"
)


def test_the_fields_added_on_the_way_change_nothing():
    sent = mail("Note: this is no field.\nNor: this.\n", references="<a@x>\n <b@x>", LIST_ID="<wren.example.org>")
    found = record(HOPS + sent)
    assert found == record(sent)
    assert (found.project, found.envelope.references) == ("wren", ("a@x", "b@x"))


def test_a_mail_without_a_date_has_that_of_its_first_dated_hop():
    assert message(HOPS + mail(Date=None)).created_at == "2020-06-02T10:00:00Z"


def test_without_a_date_the_first_hop_counts_then_the_separator():
    hops = b"Received: by b; Tue, 2 Jun 2020 10:00:09 +0000\nReceived: by a; Tue, 2 Jun 2020 10:00:00 +0000\n"
    separator = b"From ada@example.org Wed Jun  3 09:00:00 2020\n"
    assert message(separator + hops + mail(Date=None)).created_at == "2020-06-02T10:00:00Z"
    assert message(separator + mail(Date=None)).created_at == "2020-06-03"


@pytest.mark.parametrize("line", ["mboxrd@z Thu Jan  1 00:00:00 1970", "0" * 40 + " Mon Sep 17 00:00:00 2001"])
def test_a_separators_stock_time_is_no_date(line):
    assert message(f"From {line}\n".encode() + mail(Date=None)).created_at is None


@pytest.mark.parametrize(
    ("subject", "title", "version", "part", "parts"),
    [
        ("[PATCH v2 03/12] ring: wrap", "ring: wrap", 2, 3, 12),
        ("Re: AW: [tern-dev] Re: [PATCHv3 net-next 0/2] Wrap", "Wrap", 3, 0, 2),
        ("[RFC net-next v3 13/29] Wrap", "Wrap", 3, 13, 29),
        ("[for-next 0/3] Wrap", "Wrap", None, 0, 3),
        ("[net,v2,1/3] Wrap", "Wrap", 2, 1, 3),
        ("[PATCH 2 of 5 V4] Wrap", "Wrap", 4, 2, 5),
        ("[PATCH][v2] Wrap", "Wrap", 2, None, None),
        ("[GIT PULL v2] Fixes", "Fixes", 2, None, None),
        ("Re: (subset) [PATCH 0/2] Wrap", "Wrap", None, 0, 2),
        ("[PATCH v5.10 5.10/5.15] Wrap", "Wrap", None, None, None),
        ("[tree:for-next 7/9] warning", "[tree:for-next 7/9] warning", None, None, None),
        ("[EXTERNAL] : Re: [AMDGPU] [Sched] Score (PR #12)", "[AMDGPU][Sched] Score", None, None, None),
    ],
)
def test_titles_and_series_numbers(subject, title, version, part, parts):
    found = subjects.parse(subject)
    assert (found.title, found.version, found.part, found.parts) == (title, version, part, parts)


def test_copies_on_two_lists_have_one_bare_subject():
    copies = ["[tern-dev] [PATCH] Wrap the\ttail", "Re: [Other] Re: [PATCH]  Wrap the tail"]
    assert {subjects.parse(copy).bare for copy in copies} == {"Wrap the tail"}


@pytest.mark.parametrize(
    ("subject", "body", "kind", "draft"),
    [
        ("Rings", "Hello.", "thread", False),
        ("Rings", DIFF, "patch", False),
        ("[RFC] Rings", "Hello.", "rfc", False),
        ("RFC: Rings", "Hello.", "rfc", False),
        ("[RFC 2119] Wording", "Hello.", "thread", False),
        ("[RFC 0/2] Rings", "Hello.", "patch", False),
        ("[PATCH WIP] Rings", DIFF, "patch", True),
        ("[WIP][AMDGPU] Rings", "Hello.", "thread", True),
        ("Wipe the ring", "Hello.", "thread", False),
    ],
)
def test_kind_and_draft(subject, body, kind, draft):
    found = record(mail(body, Subject=subject))
    assert (found.kind, found.draft) == (kind, draft)


def test_the_envelope_of_a_reply():
    data = mail(
        Subject="Re: [PATCH RESEND v2 1/3] Wrap",
        References="<root@example.org> <one@example.org>\n <parent@example.org> <long@\n example.org>",
        In_Reply_To="<parent@example.org>; from <bo@example.org> on Monday",
    )
    assert record(data).envelope == Envelope(
        message_id="one@example.org",
        references=("root@example.org", "long@example.org", "parent@example.org"),
        is_reply=True,
        bare_subject="Wrap",
        tags=("PATCH RESEND v2 1/3",),
        version=2,
        part=1,
        parts=3,
        resend=True,
    )
    assert record(data).author is None


@pytest.mark.parametrize(("value", "ref"), [("bare@example.org", "bare@example.org"), ("<>", None), (None, None)])
def test_odd_message_ids(value, ref):
    assert message(mail(Message_ID=value)).ref == ref


@pytest.mark.parametrize(
    ("fields", "project", "title"),
    [
        ({"List_Id": "Tern talk <Tern.lists.example.org>", "Subject": "[Tern] Rings"}, "tern", "Rings"),
        ({"List_Id": "<dev.tern.example.org>"}, "tern-dev", "Ring buffers"),
        ({"X_Mailing_List": "tern@vger.example.org"}, "tern", "Ring buffers"),
        ({"To": "tern@example.org", "Subject": "[Tern] Rings"}, "tern", "Rings"),
        ({"To": "dev@tern.example.org", "Subject": "[dev] Rings"}, "tern-dev", "[dev] Rings"),
        ({"To": "tern-dev@example.org, docs@example.org", "Subject": "[docs] Rings"}, None, "[docs] Rings"),
        ({"To": "tern@example.org", "Cc": "docs@example.org", "Subject": "[docs] Rings"}, None, "[docs] Rings"),
        ({"Subject": "[tern-dev] Rings"}, "tern-dev", "Rings"),
        ({"Subject": "[Sema] Rings"}, None, "[Sema] Rings"),
    ],
)
def test_the_list_is_the_project(fields, project, title):
    found = record(mail(**fields))
    assert (found.project, found.title) == (project, title)


def test_a_list_may_say_where_the_mail_is_archived():
    assert message(mail(Archived_At="<https://example.org/m/\n 1/>")).url == "https://example.org/m/1/"


@pytest.mark.parametrize(
    "header",
    [
        "Ada Quill <ADA@Example.org>",
        '"Quill, Ada" <ada@example.org>',
        '"Quill, Ada (Compilers)" <ada@example.org>',
        "=?utf-8?q?Quill=2C_Ada?= <ada@example.org>",
        "ada at example.org (Ada Quill)",
        "ada en example.org (Ada Quill)",
        "ada на example.org (Ada Quill)",
        "ada@example.org (Quill, Ada (AQ))",
        "Ada Quill <ada at example.org>",
        "Ada Quill <ada@example.org.INVALID>",
    ],
)
def test_spellings_of_one_sender(header):
    assert message(mail(From=header)).author == ADA


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("ada at example.org (ada at example.org)", Person(address="ada@example.org")),
        ('"Bo Reed, Jr." <bo@example.org>', Person(name="Bo Reed, Jr.", address="bo@example.org")),
        ("Bo Jenkins <jenkins@example.org>", Person(name="Bo Jenkins", address="jenkins@example.org")),
        ("Bo Talbot <talbot@example.org>", Person(name="Bo Talbot", address="talbot@example.org")),
        ("Ada Quill via tern-dev <tern-dev@example.org>", Person(name="Ada Quill")),
        ("tern-dev at example.org (Quill, Ada via tern-dev)", Person(name="Ada Quill")),
        ("Ada Quill <no-reply@example.org>", Person(name="Ada Quill")),
        ("tern-dev at example.org (via tern-dev)", None),
        ("", None),
        ("kernel test robot <lkp@example.org>", Person(name="kernel test robot", is_bot=True)),
        ("syzbot <syzbot+0123abc@example.org>", Person(name="syzbot", is_bot=True)),
        ("pr-tracker-bot@example.org", Person(name="pr-tracker-bot", is_bot=True)),
        ("Tern CI <builds@example.org>", Person(name="Tern CI", is_bot=True)),
        ('"Ada Quill (JIRA)" <jira@example.org>', Person(name="JIRA", is_bot=True)),
    ],
)
def test_lists_and_robots_lend_nobody_their_address(header, expected):
    assert addresses.person(header) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"X_Original_From": "Ada Quill <ada@example.org>"}, ADA),
        ({"Reply_To": 'Tern <tern@example.org>, "Quill, Ada" <ada@example.org>'}, ADA),
        ({"Cc": "Bo Reed <bo@example.org>, Ada Quill <ada@example.org>"}, ADA),
        ({"Reply_To": "Bo Reed <bo@example.org>"}, Person(name="Ada Quill")),
        ({"From": "Ada Quill <tern@example.org>", "List_Post": "<mailto:tern@example.org>"}, Person(name="Ada Quill")),
    ],
)
def test_the_writer_behind_a_lists_address(fields, expected):
    assert message(mail(**{"From": "\"'Ada Quill' via Tern\" <tern@example.org>"} | fields)).author == expected


def test_the_four_forms_of_a_mailmap_line():
    data = b"""# Who is who <not@example.org>
Ada Quill <ada@example.org>
<ada@example.org> <AQ@example.org>  # her old one
Ada Quill <ada@example.org> <quill@example.org>
Ada Quill <ada@example.org> aq <root@example.org>
"""
    assert mailmap.entries(data) == [
        (ADA, Person(address="ada@example.org")),
        (Person(address="ada@example.org"), Person(address="aq@example.org")),
        (ADA, Person(address="quill@example.org")),
        (ADA, Person(name="aq", address="root@example.org")),
    ]
    assert mailmap.parse(data) == []
