"""`ingest --no-embed` of an mbox beside `notmuch new` on the same mails, and how it scales.

python -m benchmarks.ingest_mail io-uring.mbox
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.measure import REVIEWKB, Cost, cost
from ingest.items import Item, Request
from ingest.sources import read


def ours(source: Path, db: Path) -> Cost:
    return cost([*REVIEWKB, "ingest", str(source), "--no-embed", "--db", str(db)])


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
    mbox = parser.parse_args().mbox
    mails = [event.data for event in read(Request(source=str(mbox))) if isinstance(event, Item)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A tenth of the mails, from ten places, since a list's habits change over the years.
        size = len(mails) // 100
        tenth = [mail for start in range(0, size * 100, size * 10) for mail in mails[start : start + size]]
        (folder / "tenth.mbox").write_bytes(b"\n\n".join(tenth))
        small, whole = ours(folder / "tenth.mbox", folder / "tenth.db"), ours(mbox, folder / "whole.db")
        peer = notmuch(mails, folder)
    print(f"{len(mails):,} mails")
    print(f"reviewkb  {whole.seconds:6.1f} s  {whole.megabytes:4.0f} MB")
    print(f"notmuch   {peer.seconds:6.1f} s  {peer.megabytes:4.0f} MB")
    print(f"reviewkb is {peer.seconds / whole.seconds:.1f} times as fast")
    print(
        f"a tenth takes {small.seconds:.1f} s: ten times the input, {whole.seconds / small.seconds:.1f} times as long"
    )


if __name__ == "__main__":
    main()
