import shutil

import pytest

from kb import KnowledgeBase
from kb.search import models
from tests.fakes import FakeEncoder
from tests.search.archive import SMALL, crowd, ingest


def _made(tmp_path_factory, discussions):
    with pytest.MonkeyPatch.context() as patch, KnowledgeBase(tmp_path_factory.mktemp("made") / "made.db") as made:
        patch.setattr(models, "load_encoder", lambda name, notify: FakeEncoder(name))
        ingest(made, *discussions)
    return made.path


@pytest.fixture(scope="session")
def small_file(tmp_path_factory):
    return _made(tmp_path_factory, SMALL)


@pytest.fixture(scope="session")
def crowded_file(tmp_path_factory):
    return _made(tmp_path_factory, crowd())


@pytest.fixture
def small(small_file, base, fake_models):
    shutil.copy(small_file, base.path)
    return base


@pytest.fixture
def crowded(crowded_file, base, fake_models):
    shutil.copy(crowded_file, base.path)
    return base
