"""Real threads, stripped of their headers and run together, against what the headers say."""

import os
from collections import Counter

from ingest import formats, sources
from ingest.items import Item, Request
from ingest.mail import mime
from ingest.pages.repeats import runs, words

LONGEST_THREAD = 6


def threads(files):
    """The mails of each subject that has three or more, as (text, message)."""
    found = {}
    for file in files:
        for item in sources.read(Request(source=str(file))):
            if isinstance(item, Item):
                record = formats.parse(item.format, item.data)[0]
                mail = mime.read(item.data).text.strip(), record.messages[0]
                found.setdefault(record.envelope.bare_subject, {})[record.envelope.message_id] = mail
    return [list(mails.values())[:LONGEST_THREAD] for mails in found.values() if len(mails) >= 3]


def likeness(one, other):
    first, second = (set(runs(words(message.text))) for message in (one, other))
    return len(first & second) / len(first | second)


def test_mails_and_writers_are_found_again(corpora):
    files = sorted((corpora / "twisted").rglob("*.txt*"))
    counts = Counter()
    for mails in threads(files if os.environ.get("REVIEWKB_THOROUGH") else files[::6]):
        page = "some dev - Jan 2010 - Title\n\n" + "\n\n".join(text for text, _ in mails)
        found = [message for message in formats.parse("page", page.encode())[0].messages if message.kind == "mail"]
        for true in (message for _, message in mails if words(message.text)):
            counts["mails"] += 1
            best = max(found, key=lambda message: likeness(message, true))
            if likeness(best, true) >= 0.6:
                names = [set(words((each.author and each.author.name) or "")) for each in (best, true)]
                counts["found"] += 1
                counts["unnamed" if not names[0] else "right" if names[0] & names[1] else "wrong"] += 1
    print(dict(counts))
    assert counts["found"] >= 0.9 * counts["mails"] > 0
    assert counts["right"] >= 0.85 * (counts["right"] + counts["wrong"])
