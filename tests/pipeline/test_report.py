from itertools import count

from kb import KnowledgeBase
from kb.pipeline import forecast, intake, rates
from kb.progress import Reporter
from kb.store.connection import writing
from tests.made_up import BEN, comment, feed, mail, pull


class Recorder(Reporter):
    def __init__(self):
        self.steps, self.notices, self.left = [], [], []

    def progress(self, task, done, total, unit):
        self.steps.append((task, done, total))

    def remaining(self, seconds):
        self.left.append(seconds)

    def notice(self, line):
        self.notices.append(line)


def counts(report):
    return report.added, report.updated, report.removed, report.already_there


def test_counts_hold_the_file_against_how_it_was_before_the_run(base, monkeypatch):
    monkeypatch.setattr(intake, "CHUNK_ITEMS", 1)
    monkeypatch.setattr(intake, "BATCH_CHUNKS", 1)
    first, second = comment(1, "bokoro", "Tpyo."), comment(2, "cmarsh", "Spam.")
    mended, third = comment(1, "bokoro", "Typo."), comment(3, "cmarsh", "LGTM")
    assert counts(feed(base, pull([first], updated=10), pull([first, second], updated=20, title="Grow")))[:3] == (
        3,
        0,
        0,
    )
    later = [pull(said, updated=30 + n, title="Grow") for n, said in enumerate([[mended], [mended, third]])]
    assert counts(feed(base, *later))[:3] == (1, 1, 1)


def test_what_was_not_understood_is_told_and_a_source_of_nothing_else_fails(base, tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    for name in "ab":
        (folder / f"{name}.json").write_text('{"colour": "red"}')
    report = base.ingest(folder, embed=False)
    assert [(group.count, group.example) for group in report.not_understood] == [(2, str(folder / "a.json"))]
    assert [failure.cause for failure in report.failures] == ["nothing in it was understood"]
    (folder / "7.json").write_text(pull())
    report = base.ingest(folder, embed=False)
    assert (report.added, report.failed, len(report.not_understood)) == (1, 0, 1)


def test_many_files_are_one_task_whose_cost_is_told_once(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "CHUNK_ITEMS", 1)
    monkeypatch.setattr(intake, "BATCH_CHUNKS", 1)
    monkeypatch.setattr(forecast, "monotonic", count(step=20).__next__)
    reporter = Recorder()
    with KnowledgeBase(tmp_path / "reviews.db", reporter=reporter) as base:
        feed(base, *(mail(f"m{n}", f"Matter {n}", sender=BEN) for n in range(12)))
    reading = [step for step in reporter.steps if step[0].startswith("Reading")]
    assert {task for task, _, _ in reading} == {"Reading 12 sources"}
    assert reading == sorted(reading) and reading[-1][1] == reading[-1][2]
    assert len(reporter.notices) == 1 and "Embedding" not in reporter.notices[0]
    assert reporter.left[0] is None and max(filter(None, reporter.left)) > 60 > reporter.left[-1]


def test_the_time_left_includes_the_steps_to_come(base, monkeypatch):
    monkeypatch.setattr(forecast, "monotonic", count(step=10).__next__)
    monkeypatch.setattr(rates, "deriving", lambda db: 3)
    monkeypatch.setattr(rates, "embedding", lambda db, reporter: 60)
    feed(base, *(mail(f"m{n}", f"Matter {n}") for n in range(2)))
    reporter = Recorder()
    with writing(base.path) as db:
        job = forecast.Forecast(db, reporter, embeds=True)
        for done in range(3):
            db.execute("INSERT OR IGNORE INTO stale SELECT key FROM discussions ORDER BY key LIMIT ?", [done])
            job.progress("Reading", done, 10, "mails")
        for task, done in [("Deriving", 0), ("Deriving", 5), ("Embedding", 0), ("Embedding", 1)]:
            job.progress(task, done, 10, "things")
    assert reporter.left == [None, None, 80 + 37.5 + 600, 37.5 + 600, 17.5 + 600, 600, 90]
    assert "Embedding them on this CPU takes 10 min more" in reporter.notices[0]


def test_the_cost_of_embedding_is_told_though_reading_took_no_time(tmp_path, monkeypatch, fake_models):
    monkeypatch.setattr(forecast, "MANY_MESSAGES", 3)
    monkeypatch.setattr(rates, "embedding", lambda db, reporter: 60)
    (tmp_path / "list.mbox").write_text("".join(mail(f"m{n}", f"Matter {n}") for n in range(3)))
    reporter = Recorder()
    with KnowledgeBase(tmp_path / "reviews.db", reporter=reporter) as base:
        base.ingest(tmp_path / "list.mbox")
    assert ["Embedding them on this CPU takes 3 min more" in notice for notice in reporter.notices] == [True]
    assert max(filter(None, reporter.left)) > 180


def test_text_that_has_its_vector_adds_nothing_to_the_forecast(examples, fake_models):
    def rate():
        with writing(examples.path) as db:
            db.execute("INSERT OR IGNORE INTO stale SELECT key FROM discussions")
            return rates.embedding(db, Reporter())

    assert rate() > 0
    examples.embed()
    assert rate() == 0
