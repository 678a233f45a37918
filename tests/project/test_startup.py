import subprocess
import sys


def test_the_help_loads_nothing_heavy():
    script = (
        "import sys; from kb.cli import cli; cli.main(['--help'], standalone_mode=False); "
        "print(sorted({'torch', 'onnxruntime', 'datasette', 'sqlite_utils', 'httpx', 'mcp'} & set(sys.modules)))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "similar" in printed and printed.endswith("\n[]\n")
