import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from kb import KnowledgeBase

pytest_plugins = ["tests.fakes"]

EXAMPLES = Path(__file__).parent.parent / "examples"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel runs must agree on every test's name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def corpora():
    """The folder of real review data."""
    folder = os.environ.get("REVIEWKB_CORPORA")
    if not folder:
        pytest.skip("REVIEWKB_CORPORA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def examples_db(tmp_path_factory):
    """A file made of examples/, without vectors, shared by all tests: not to be changed."""
    path = tmp_path_factory.mktemp("examples") / "reviews.db"
    assert KnowledgeBase(path).ingest(EXAMPLES, embed=False).failures == []
    return path


@pytest.fixture
def base(tmp_path):
    """A knowledge base whose file is not made yet."""
    with KnowledgeBase(tmp_path / "reviews.db") as made:
        yield made


@pytest.fixture
def examples(examples_db, base):
    """A knowledge base of examples/ that a test may change."""
    shutil.copy(examples_db, base.path)
    return base
