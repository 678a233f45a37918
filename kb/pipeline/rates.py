"""What the later steps of a job cost on this machine, timed on a sample of what has just been stored.

The times are CPU time, since other processes of the job are at work meanwhile.
"""

import os
import sqlite3
from time import process_time

from kb.derive import corrections, judging
from kb.errors import ModelUnavailable
from kb.progress import Reporter
from kb.search import documents, passages
from kb.workers import processes

_DISCUSSIONS = 60
_PASSAGES = 128


def deriving(db: sqlite3.Connection) -> float:
    """The seconds that deriving takes for each message."""
    keys, overrides = _sample(db), corrections.overrides(db)
    # The first calls load the classifiers.
    judging.judge(db, keys[1::2], overrides)
    began = process_time()
    judging.judge(db, keys[::2], overrides)
    return (process_time() - began) / processes() / _messages(db, keys[::2])


def embedding(db: sqlite3.Connection, reporter: Reporter) -> float:
    """The seconds that embedding takes for each message. Text that has its vector costs nothing."""
    from kb.search import models, vectors

    keys, known = _sample(db), vectors.models(db)
    # Of a bot's message only the heading is embedded.
    sql = "SELECT 1 FROM messages WHERE id = ? AND role != 'bot'"
    by_people = (each for each in documents.load(db, keys) if db.execute(sql, [each.message]).fetchone())
    texts = list(dict.fromkeys(text for each in by_people for text in each.passages()))
    if known:
        sql = "SELECT 1 FROM search_vectors WHERE model = ? AND passage = ?"
        texts = [text for text in texts if not db.execute(sql, [known[-1].id, passages.key(text)]).fetchone()]
    if not texts:
        return 0
    try:
        encoder = models.load_encoder(known[-1].name if known else models.DEFAULT_ENCODER, reporter.notice)
    except ModelUnavailable:
        return 0
    timed = list(map(passages.condensed, texts[:: 1 + len(texts) // _PASSAGES]))
    began = process_time()
    encoder.encode(timed)
    return (process_time() - began) / (os.cpu_count() or 1) * len(texts) / len(timed) / _messages(db, keys)


def _sample(db: sqlite3.Connection) -> list[str]:
    sql = "SELECT key FROM stale CROSS JOIN discussions ON key = discussion ORDER BY digest LIMIT ?"
    return [key for (key,) in db.execute(sql, [_DISCUSSIONS])]


def _messages(db: sqlite3.Connection, keys: list[str]) -> int:
    sql = "SELECT count(*) FROM messages WHERE discussion = ?"
    return max(sum(int(db.execute(sql, [key]).fetchone()[0]) for key in keys), 1)
