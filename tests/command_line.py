"""Runs `litter` in this process. A user's mistake is raised, not printed."""

from typer.testing import CliRunner

from litter_cli.main import build_app


def litter(*arguments, status=0):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output
