from collections import defaultdict

from ingest import formats, sources
from ingest.items import Item, Request


def records(path):
    items = (event for event in sources.read(Request(source=str(path))) if isinstance(event, Item))
    return [record for item in items for record in formats.parse(item.format, item.data)]


def identities(path):
    """For each Message-ID, the subjects and times of its copies."""
    found = defaultdict(set)
    for record in records(path):
        if record.envelope.message_id:
            found[record.envelope.message_id].add((record.envelope.bare_subject, record.messages[0].created_at))
    return found


def test_pipermail_pages_are_the_mails_of_the_text_file(corpora):
    assert identities(corpora / "twisted/2016-March") == identities(corpora / "twisted/2016-March.txt")


def test_archivers_agree_on_each_mail(corpora):
    found = identities(corpora / "apache")
    assert len(found) == 807
    assert all(len(copies) == 1 for copies in found.values())


def test_every_patch_of_patchworks_collection_names_its_files(corpora):
    patches = [record for record in records(corpora / "formats/patchwork") if record.messages[0].commit]
    assert len(patches) > 90
    assert all(record.files for record in patches if not record.envelope.is_reply)
