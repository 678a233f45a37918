import shutil

import pytest
from datasette.plugins import pm

from kb import KnowledgeBase
from tests.web.client import Site, write_discussion

# Its traceback of each refusal takes a second to draw.
pm.get_plugin("datasette.handle_exception").rich = None

MARKUP = '"><img src=https://tracker.example.org/x onerror=alert(1)><script>alert(1)</script>'


@pytest.fixture(scope="session")
def site(examples_db):
    with Site(examples_db) as served:
        yield served


@pytest.fixture(scope="session")
def hostile_db(examples_db, tmp_path_factory):
    """The examples, and one discussion with markup in every field."""
    folder = tmp_path_factory.mktemp("hostile")
    shutil.copy(examples_db, folder / "reviews.db")
    comment = {
        "author": {"login": f"mallory{MARKUP}", "name": MARKUP},
        "body": f"NACK, this payload `{MARKUP}` is wrong. {MARKUP} [x](javascript:alert(1)) ![x](https://example.org/x)",
        "url": "javascript:alert(2)",
        "path": f"src/{MARKUP}.c",
        "hunk": f"@@ -1 +1 @@ {MARKUP}\n+{MARKUP}",
    }
    fields = {"project": MARKUP, "url": "javascript:alert(1)", "labels": [f"area:{MARKUP}"], "state": "closed"}
    source = write_discussion(folder / "hostile.jsonl", f"hostile/{MARKUP}/1", f"payload {MARKUP}", [comment], **fields)
    with KnowledgeBase(folder / "reviews.db") as base:
        assert base.ingest(source, embed=False).failures == []
        base.correct("topic", f"hostile/{MARKUP}/1", "<img src=x onerror=alert(1)>")
    return folder / "reviews.db"
