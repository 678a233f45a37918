from ingest import formats, serialised
from kb.pipeline.parsing import parse_all
from tests.mail.samples import DIFF, mail, multipart


def test_items_parsed_together_give_what_each_gives_alone():
    forward = multipart("\nSee below.", "Content-Type: message/rfc822\n\n" + mail(Message_ID="<in@x>").decode())
    mails = [forward, mail(DIFF, Subject="[PATCH] Wrap"), mail("> Why?\n\nIt wraps.\n")]
    broken, *parsed = parse_all([("mail", data, None) for data in (b"Colour: red\n\nNo mail.\n", *mails)])
    assert broken.error.startswith("not a mail")
    assert [serialised.parse(each.records) for each in parsed] == [formats.parse("mail", data) for data in mails]
    assert [len(serialised.parse(each.records)) for each in parsed] == [2, 1, 1]
