"""Lists the words that any project's reviews use: python -m training.everyday_words many-projects.db

A word of a title that is not in this list may be one of the project's own names, and so a topic.
"""

import argparse
import re
import sqlite3
import textwrap
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from kb.text import sentences, terms

FEWEST_PROJECTS = 4
TARGET = Path(__file__).parent.parent / "kb/derive/topics/everyday_words.txt"
_CODE = re.compile(r"`[^`]*`|https?://\S+")
_WORD = re.compile(r"(?<![\w@./-])[A-Za-z][a-z]{2,}(?![\w(/])")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path, help="a knowledge base of many unrelated projects")
    projects = defaultdict(set)
    with closing(sqlite3.connect(f"{parser.parse_args().db.resolve().as_uri()}?mode=ro", uri=True)) as db:
        for project, text in db.execute("SELECT project, text FROM messages JOIN discussions ON key = discussion"):
            for word in set(_WORD.findall(_CODE.sub(" ", sentences.prose(text)))):
                projects[terms.singular(word.lower())].add(project)
    words = sorted(word for word, using in projects.items() if len(using) >= FEWEST_PROJECTS)
    TARGET.write_text(textwrap.fill(" ".join(words), 120) + "\n", encoding="utf-8")
    print(f"{len(words)} words")


if __name__ == "__main__":
    main()
