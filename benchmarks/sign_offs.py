"""How standings compare with DrahtBot's tables of reviews: python -m benchmarks.sign_offs bitcoin.db

Bitcoin Core's robot lists each reviewer's verdict, and calls an ACK stale once the commit that it names is not the
head. Only rows that point at a stored message count.
"""

import argparse
import re
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from kb.store.connection import open_reader

_ROW = re.compile(r"^\| ((?:Stale |Concept |Approach )?N?ACK) \|(.*)", re.M)
_LINK = re.compile(r"\]\((https://[^)]+)\)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path, help="a knowledge base of bitcoin/bitcoin")
    found: dict[str, Counter[str]] = defaultdict(Counter)
    with closing(open_reader(parser.parse_args().db)) as db:
        for (body,) in db.execute("SELECT body FROM messages WHERE author LIKE 'DrahtBot%' AND body LIKE '%| Type |%'"):
            for verdict, links in _ROW.findall(body):
                for ref in _LINK.findall(links):
                    standings = db.execute(
                        """SELECT r.stance FROM messages m
                           JOIN reviews r ON r.discussion = m.discussion AND r.reviewer = m.author WHERE m.ref = ?""",
                        [ref],
                    )
                    found[verdict].update(stance for (stance,) in standings)
    for verdict, standings_found in sorted(found.items()):
        shares = ", ".join(f"{stance} {count}" for stance, count in standings_found.most_common())
        print(f"{verdict:14}{standings_found.total():5}: {shares}")


if __name__ == "__main__":
    main()
