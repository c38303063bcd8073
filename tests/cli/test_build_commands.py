from dataclasses import fields
from inspect import signature

import numpy as np
import pytest

import dsm
from dsm.cli.app import main
from dsm.cli.build import build


def run(*arguments):
    with pytest.raises(SystemExit) as exit:
        main([str(argument) for argument in arguments])
    assert exit.value.code == 0


def test_the_command_has_every_choice_of_a_recipe():
    assert {field.name for field in fields(dsm.Recipe)} <= set(signature(build).parameters)


def test_build_and_cut_give_what_python_gives(corpus, tmp_path):
    stop, whole, small = (tmp_path / name for name in ("stop.txt", "whole", "small"))
    stop.write_text("the\n")
    options = {"context": "dependency+window:2:linear", "weight": "t-score", "scale": "log"}
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    run("build", corpus.path, *flags, "--positive", "--stop-words", stop, "--dim", 8, "-o", whole)
    run("cut", whole, "--dim", 3, "--exponent", 1, "-o", small)
    space = dsm.build(corpus, **options, positive=True, stop_words=["the"], dim=8)
    assert "the-det" not in dsm.load(whole)
    assert np.array_equal(dsm.load(small).matrix, dsm.cut(space, dim=3, exponent=1).matrix)
