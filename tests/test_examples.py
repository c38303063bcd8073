"""The examples in docstrings run, and print what they say."""

import doctest
import importlib
import pkgutil

import pytest

import dsm

MODULES = [module.name for module in pkgutil.walk_packages(dsm.__path__, "dsm.")]


def has_examples(name):
    return ">>>" in importlib.util.find_spec(name).loader.get_source(name)


@pytest.mark.parametrize("name", [name for name in MODULES if has_examples(name)])
def test_docstring_examples(name, corpus, core, uses, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"dsm": dsm, "corpus": corpus, "core": core, "uses": uses}
    result = doctest.testmod(importlib.import_module(name), extraglobs=names)
    assert result.attempted and not result.failed
