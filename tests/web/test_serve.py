import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from kb.cli import cli
from kb.store.connection import transaction, writing
from kb.web import server
from tests.web.client import find, serving, write_discussion


def get(url):
    return httpx.get(url, follow_redirects=True, trust_env=False, timeout=60).raise_for_status()


def test_it_serves_a_file_of_any_name_on_loopback_and_leaves_it_as_it_was(examples_db, tmp_path):
    path = tmp_path / "-my #1 é%20.v2.sqlite"
    shutil.copy(examples_db, path)
    path.chmod(0o444)
    tmp_path.chmod(0o555)
    try:
        with serving(path) as address:
            assert address.startswith("http://127.0.0.1:")
            home = LexborHTMLParser(get(address).text)
            for section, expected in [("Search", ".hit"), ("Reviews", "#facet-reviewer"), ("Tables", ".catalogue")]:
                link = find(home, ".sections a", section).attributes["href"]
                assert LexborHTMLParser(get(address + link).text).css(expected)
    finally:
        tmp_path.chmod(0o755)
    assert os.listdir(tmp_path) == [path.name]
    assert path.read_bytes() == examples_db.read_bytes()


def test_not_even_a_plugin_can_write(examples):
    database = server.site(examples.path).get_database()
    with closing(database.connect(write=True)) as db, pytest.raises(sqlite3.OperationalError, match="readonly"):
        db.execute("DELETE FROM messages")


def test_it_answers_during_a_sync_and_then_shows_what_is_new(examples, tmp_path):
    folder = tmp_path / "drop"
    folder.mkdir()
    write_discussion(folder / "first.jsonl", "first", "First", ["Fine."])
    examples.ingest(folder, embed=False)
    with serving(examples.path) as address, ThreadPoolExecutor() as pool:

        def found():
            get(f"{address}/reviews/reviews")
            return get(f"{address}/reviews/-/search.json?q=zeppelin").json()["total"]

        with writing(examples.path) as db, transaction(db):
            db.execute("UPDATE discussions SET title = title")
            assert found() == 0
        for number in range(30):
            write_discussion(folder / f"{number}.jsonl", f"new{number}", "New", [f"Zeppelin {number} is late."])
        sync = pool.submit(examples.sync, embed=False)
        while not sync.done():
            found()
        assert sync.result().failures == []
        assert found() == 30
        assert "Zeppelin 7 is late" in get(f"{address}/reviews/-/discussion/new7").text


def test_a_taken_port_is_one_line(examples_db):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(cli, ["serve", "-d", str(examples_db), "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "--port" in result.stderr


@pytest.mark.parametrize(("content", "cause"), [(None, "does not exist"), (b"text" * 99, "not a reviewkb database")])
def test_a_wrong_file_is_one_line(tmp_path, content, cause):
    if content:
        (tmp_path / "x.db").write_bytes(content)
    result = CliRunner().invoke(cli, ["serve", "-d", str(tmp_path / "x.db")])
    assert (result.exit_code, result.stderr.count("\n"), cause in result.stderr) == (1, 1, True)


def test_datasette_starts_without_loading_anything_heavy(examples_db):
    script = (
        "import asyncio, sys; from datasette.app import Datasette;"
        "datasette = Datasette(sys.argv[1:]); asyncio.run(datasette.invoke_startup()); datasette.app();"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script, examples_db], capture_output=True, text=True).stdout.split()
    assert "kb.web.routes" in loaded
    assert not {"onnxruntime", "torch", "markdown_it", "nh3", "kb.search.reader", "kb.derive"} & set(loaded)


def test_an_answer_is_sent_without_waiting_for_an_acknowledgement():
    listener = server.listen("127.0.0.1", 0)
    with listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
