"""The manual says what the code does: its examples run, its options exist, and its links lead somewhere."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from kb import KnowledgeBase
from kb.cli import cli
from tools import command_reference
from tools.public_columns import public_columns

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in pages for block in pattern.findall(page.read_text(encoding="utf-8"))]


def commands(pages=PAGES):
    """The arguments of each `reviewkb` in a shell example, without what is piped or redirected."""
    lines = [line for block in blocks("sh", pages) for line in block.replace("\\\n", " ").splitlines()]
    found = (re.search(r"(?:^|\| )reviewkb (.*?)(?: +[#|<>] .*)?$", line) for line in lines)
    return [shlex.split(match[1]) for match in found if match]


@pytest.fixture
def clone(tmp_path, monkeypatch, fake_models):
    """A folder to stand in, like the root of a clone."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REVIEWKB_DB", raising=False)


def test_the_command_reference_is_up_to_date():
    assert command_reference.PAGE.read_text(encoding="utf-8") == command_reference.reference(), "run `make docs`"


def test_the_readmes_commands_run(clone):
    printed = ""
    for arguments in commands(PAGES[:1]):
        if arguments != ["serve"]:
            result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
            assert result.exit_code == 0 and result.stdout, arguments
            printed += result.stdout
    assert "rejected by ivarnhagen" in printed


@pytest.mark.parametrize("arguments", commands(), ids=" ".join)
def test_every_example_names_a_command_and_options_that_exist(arguments):
    command = cli.get_command(click.Context(cli), arguments[0])
    known = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    assert {word.partition("=")[0] for word in arguments if re.fullmatch(r"--[\w-]+(=.*)?|-\w", word)} <= known


def test_the_python_examples_run(clone, capsys):
    KnowledgeBase("reviews.db").ingest("examples")
    for block in blocks("python"):
        exec(block, {})
    assert "rejected by ivarnhagen" in capsys.readouterr().out


def test_the_sql_examples_give_rows(examples, fake_models):
    examples.embed()
    queries = [query for block in blocks("sql") for query in block.split(";\n") if query.strip()]
    assert queries and [query for query in queries if not examples.sql(query)] == []


def test_every_public_method_is_described_with_its_arguments():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    for name, method in inspect.getmembers(KnowledgeBase, inspect.isfunction):
        if not name.startswith("_"):
            described = re.search(rf"`{name}\((.*?)\)`", page)
            assert described, name
            arguments = [argument for argument in inspect.signature(method).parameters if argument != "self"]
            assert re.findall(r"(?:^|, )\**(\w+)", described[1]) == arguments


def test_every_promised_column_exists(examples):
    assert len(public_columns()) > 10
    for table, columns in public_columns().items():
        assert set(columns) <= {row["name"] for row in examples.sql(f"PRAGMA table_info({table})")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
