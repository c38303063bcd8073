import json

import pytest

from dsm.cli.app import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command, check its status, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert exit.value.code == status, printed.err
        return printed

    return run


@pytest.fixture
def records(run):
    return lambda *arguments: json.loads(run(*arguments, "--json").out)
