import pytest

from ingest import formats
from tests.mail.samples import mail, multipart, record
from tests.sources.samples import Read, read_bytes

WORDS = "The ring wraps too early."
PLIST = b'<?xml version="1.0"?>\n<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN">\n<plist><dict/></plist>\n'


def records(tmp_path, data):
    return [each for item in read_bytes(tmp_path, data).items for each in formats.parse(item.format, item.data)]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"%-10d\n" % len(data) + data + PLIST,
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda data: data.decode().encode("utf-16-le"),
    ],
)
def test_a_saved_mail_gives_the_record_of_the_eml(tmp_path, save):
    data = mail(f"{WORDS} Größe.\n")
    assert records(tmp_path, save(data)) == [record(data)]


def test_files_joined_into_one_are_several_mails(tmp_path):
    enclosed = f"Content-Type: message/rfc822\n\n{mail(Message_ID='<4@x>').decode()}"
    mails = [mail(f"{WORDS}\n"), multipart("\nSee.", enclosed, Message_ID="<2@x>"), mail(Message_ID="<3@x>")]
    assert records(tmp_path, b"".join(mails)) == [each for data in mails for each in formats.parse("mail", data)]


@pytest.mark.parametrize(
    ("header", "day"),
    [
        ("From:\tBo Reed <bo@example.org>\nSent:\tMonday, June 1, 2020 2:00 PM\nTo:\tAda\nSubject:\tRE: Rings", 1),
        ("Von:\tBo Reed <bo@example.org>\nGesendet:\tDienstag, 2. Juni 2020 14:00\nAn:\tAda\nBetreff:\tAW: Rings", 2),
        ("De :\tBo Reed [mailto:bo@example.org]\nEnvoyé :\tmercredi 3 juin 2020 14:00\nObjet :\tRE: Rings", 3),
        ("Subject:\nRe: Rings\nFrom:\nBo Reed <bo@example.org>\nDate:\n6/14/20, 14:00\nTo:\nAda", 14),
        ("Subject:\nRe: Rings\nFrom:\nBo Reed <bo@example.org>\nDate:\n6/1/20, 14:00\nTo:\nAda", None),
        ("From: Bo Reed <bo@example.org>\nSubject: Re: Rings\nDate: 5 June 2020 at 14:00:00 CEST\nTo: Ada", 5),
    ],
)
def test_a_mail_saved_as_text(tmp_path, header, day):
    (found,) = records(tmp_path, f"{header}\n\n{WORDS}\n".encode("cp1252"))
    (message,) = found.messages
    assert (found.title, message.author.address, message.text) == ("Rings", "bo@example.org", WORDS)
    assert message.created_at == (day and f"2020-06-{day:02}")


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"From: <Saved by Blink>\nSubject: A page\nDate: Mon, 1 Jun 2020 14:00:00 +0000\n\nText", "web page"),
        (b"<!DOCTYPE html>\n<html><body>[ada]\n\nLooks good to me</body></html>", "web page"),
        (b"title:\tWrap the ring\nstate:\tOPEN\nauthor:\tada\n--\nIt overflowed.", "gh pr view"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(40), "Outlook .msg"),
        (b'```json\n{"number": 1}\n```\n', "JSON under a comment or a fence"),
        (b"%PDF-1.7\n", "PDF"),
    ],
)
def test_what_is_not_read_says_what_it_looks_like(tmp_path, data, kind):
    named, inside = read_bytes(tmp_path, data), Read(tmp_path)
    assert named.items == inside.items == []
    assert kind in named.failures[0].cause
    assert (inside.ignored[0].cause, inside.ignored[0].understood) == (named.failures[0].cause, False)


@pytest.mark.parametrize(("name", "understood"), [("README.md", True), (".gitignore", True), ("notes.md", False)])
def test_a_folders_own_files_are_passed_over_without_a_word(tmp_path, name, understood):
    (tmp_path / name).write_text("Some words.\n")
    assert [each.understood for each in Read(tmp_path).ignored] == [understood]
