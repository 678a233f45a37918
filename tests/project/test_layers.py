import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def imported(folder):
    """The top-level packages that any module in the folder imports, anywhere in its body."""
    nodes = [node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.split(".")[0] for name in names}


def test_ingest_knows_nothing_of_kb_sqlite_or_models():
    found = imported("ingest")
    assert "ingest" in found
    assert not found & {"kb", "sqlite3", "sqlite_utils", "torch", "sentence_transformers", "onnxruntime"}


def test_the_help_loads_nothing_heavy():
    script = (
        "import sys; from kb.cli import cli; cli.main(['--help'], standalone_mode=False); "
        "print(sorted({'torch', 'onnxruntime', 'datasette', 'sqlite_utils', 'httpx', 'mcp'} & set(sys.modules)))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "similar" in printed and printed.endswith("\n[]\n")
