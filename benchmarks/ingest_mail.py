"""`ingest --no-embed` of an mbox beside `notmuch new` on the same mails.

python -m benchmarks.ingest_mail io-uring.mbox [--peer OTHER/bin/reviewkb]
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.measure import REVIEWKB, Cost, cost, ingest
from ingest.items import Item, Request
from ingest.sources import read


def notmuch(mails: list[bytes], folder: Path) -> Cost:
    """It reads no mbox, so it is given the mails already split, which is not timed."""
    (folder / "mail").mkdir()
    for number, mail in enumerate(mails):
        (folder / "mail" / str(number)).write_bytes(mail.partition(b"\n")[2] if mail.startswith(b"From ") else mail)
    (folder / "config").write_text(f"[database]\npath={folder / 'mail'}\n")
    return cost(["notmuch", "new"], {**os.environ, "NOTMUCH_CONFIG": str(folder / "config")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--peer", help="the command of another release, to time on the same mails")
    arguments = parser.parse_args()
    mails = [event.data for event in read(Request(source=str(arguments.mbox))) if isinstance(event, Item)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = ingest(REVIEWKB, arguments.mbox, folder / "reviews.db")
        others = {"peer": ingest([arguments.peer], arguments.mbox, folder / "peer.db")} if arguments.peer else {}
        others["notmuch"] = notmuch(mails, folder)
    print(f"{len(mails):,} mails")
    print(f"reviewkb  {ours}")
    for label, other in others.items():
        print(f"{label:9} {other}; reviewkb is {other.seconds / ours.seconds:.2f} times as fast")


if __name__ == "__main__":
    main()
