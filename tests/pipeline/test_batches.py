from kb.pipeline import assembler, intake
from tests.made_up import column, feed, mail, rows


def watch(monkeypatch, fault=lambda sightings: None):
    """The size of each cluster that is assembled from now on."""
    sizes, real = [], assembler.assemble

    def assemble(sightings):
        sizes.append(len(sightings))
        fault(sightings)
        return real(sightings)

    monkeypatch.setattr(assembler, "assemble", assemble)
    return sizes


def chain(length):
    return [mail(f"m{number}", "Re: Sizes", minute=number, refs=[f"m{number - 1}"]) for number in range(length)]


def test_many_files_share_a_batch_and_each_is_remembered(base, monkeypatch):
    sizes = watch(monkeypatch)
    feed(base, *chain(20), *chain(1))
    assert sizes == [20]
    assert [source.inputs for source in base.status().sources] == [1] * 21


def test_a_huge_thread_is_not_assembled_again_for_every_few_mails(base, monkeypatch):
    monkeypatch.setattr(intake, "CHUNK_ITEMS", 5)
    monkeypatch.setattr(intake, "BATCH_CHUNKS", 1)
    sizes = watch(monkeypatch)
    assert feed(base, "".join(chain(300))).added == 300
    assert sum(sizes) < 3 * 300


def test_a_failure_is_listed_under_its_own_source(base, tmp_path):
    (tmp_path / "bad").write_text('{"reviewkb": 1}')
    (tmp_path / "good").write_text(mail("a"))
    assert base.ingest([tmp_path / "bad", tmp_path / "good"], embed=False).added == 1
    assert rows(base, "SELECT source FROM failures") == [(str(tmp_path / "bad"),)]


def test_a_thread_that_cannot_be_assembled_is_reported_and_stops_nothing(base, tmp_path, monkeypatch):
    (tmp_path / "list").write_text(mail("a", "Odd") + mail("b", "Plain"))
    with monkeypatch.context() as patched:
        watch(patched, lambda sightings: 1 / (sightings[0].record.title != "Odd"))
        (failure,) = base.ingest(tmp_path / "list", embed=False).failures
    assert failure.location.endswith("mail 1")
    assert column(base, "SELECT title FROM discussions") == ["Plain"]
    assert base.rebuild(embed=False).added == 1
