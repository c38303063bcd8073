import subprocess
import sys
from pathlib import Path

import pytest

import dsm
from dsm.encoders import hub


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, tmp_path):
    monkeypatch.setattr(hub, "_download", lambda name: pytest.fail(f"{name} was downloaded"))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name",
    ["cor", "cor.space", "./a/b", "/a/b", "~/b", "a/b/c", "here/brt", "a/glove.txt", "static:a/b"],
)
def test_a_mistyped_path_is_not_a_download(name):
    Path("here").mkdir()
    with pytest.raises(dsm.DsmError, match="does not exist"):
        dsm.load_encoder(name)


@pytest.mark.parametrize(
    ("prefix", "options"),
    [
        ("", {"layer": 0}),
        ("", {"max_uses": 0}),
        ("static:", {"pooling": "mean"}),
        ("static:", {"keep_triggers": True}),
    ],
)
def test_an_option_of_another_encoder_is_refused(core_path, prefix, options):
    with pytest.raises(dsm.DsmError, match=f"--{min(options).replace('_', '-')} does not apply"):
        dsm.load_encoder(f"{prefix}{core_path}", **options)


def test_what_is_no_encoder_is_refused(corpus):
    with pytest.raises(dsm.DsmError, match="holds no encoder"):
        dsm.load_encoder(".")
    with pytest.raises(dsm.DsmError, match="is a corpus"):
        dsm.load_encoder(str(corpus.path))


@pytest.mark.parametrize("name", ["some/model", "."])
def test_a_missing_extra_names_its_command(monkeypatch, name):
    Path("options.json").touch()
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(dsm.DsmError, match=r'pip install "\.\[neural\]"'):
        dsm.load_encoder(name)


def test_counts_never_import_torch(corpus, core_path):
    script = (
        "import sys, dsm;"
        "dsm.shift(dsm.find(sys.argv[1], 'mass-count'), dsm.load_encoder(sys.argv[2]));"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, corpus.path, core_path], check=True)
