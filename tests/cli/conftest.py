import pytest
from click.testing import CliRunner

from kb.cli import cli


@pytest.fixture
def run(base):
    def invoke(*arguments, **options):
        environment = {"REVIEWKB_DB": str(base.path)}
        return CliRunner(env=environment).invoke(cli, list(map(str, arguments)), catch_exceptions=False, **options)

    return invoke
