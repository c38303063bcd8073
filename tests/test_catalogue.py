"""Fetching from a loopback server that stands in for the makers, and from the real conda-forge."""

import asyncio
import hashlib
import io
import subprocess
import sys
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dsm import catalogue as module
from dsm import progress
from dsm.catalogue import catalogue, fetch, find_parser
from dsm.download import Source
from dsm.errors import DsmError


def tarred(files, compression="gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o664
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Site(ThreadingHTTPServer):
    """Serves archives, records the requests, and makes catalogue entries point at itself."""

    def __init__(self, entries):
        super().__init__(("127.0.0.1", 0), Handler)
        self.entries, self.files, self.requests, self.cut_short = entries, {}, [], False

    def source(self, file, content, folder="brown", **options):
        self.files[f"/{file}"] = content
        return Source("makers", folder, f"http://127.0.0.1:{self.server_port}/{file}", **options)

    def offer(self, name, *sources):
        self.entries[name] = replace(self.entries[name], sources=sources)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files[self.path]
        if content is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:20] if self.server.cut_short else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, on a machine with no NLTK data."""
    monkeypatch.setenv("DSM_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "nltk_data")])
    return tmp_path / "my cache"


@pytest.fixture
def site(cache, monkeypatch):
    entries = {name: replace(entry, sources=()) for name, entry in module._entries().items()}
    monkeypatch.setattr(module, "_entries", lambda: entries)
    monkeypatch.setattr(module, "_installed_parser", lambda name: None)
    monkeypatch.delenv("DSM_SOURCE", raising=False)
    with Site(entries) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


BROWN = zipped({"brown/ca01": b"beer"})


def kept(cache):
    files = (file for file in cache.rglob("*") if file.is_file() and file.suffix != ".lock")
    return sorted(file.relative_to(cache).as_posix() for file in files)


def test_an_entry_is_downloaded_once_and_in_silence(site, capfd):
    site.offer("brown", site.source("brown.zip", BROWN))
    assert not catalogue().set_index("name").loc["brown", "here"]
    assert fetch("brown") == fetch("brown")
    assert (fetch("brown") / "ca01").read_text() == "beer"
    assert site.requests == ["/brown.zip"]
    assert catalogue().set_index("name").loc["brown", "path"] == str(fetch("brown"))
    assert capfd.readouterr() == ("", "")


def test_a_download_reports_its_progress(site):
    amounts = []

    @contextmanager
    def display(description, total):
        yield amounts.append

    site.offer("brown", site.source("brown.zip", BROWN))
    token = progress.display.set(display)
    fetch("brown")
    progress.display.reset(token)
    assert sum(amounts) == len(BROWN)


def test_one_archive_serves_all_its_entries_and_nothing_else_is_kept(site, cache):
    archive = tarred({f"data/{name}/text": b"" for name in ("abc", "brown", "brown_tei")}, "bz2")
    for name in ("abc", "brown"):
        site.offer(name, site.source("all.tar.bz2", archive, f"data/{name}"))
    fetch("abc")
    assert (fetch("brown") / "text").stat().st_mode & 0o022 == 0  # or NLTK would refuse it
    assert len(site.requests) == 1
    assert kept(cache) == ["corpora/abc/text", "corpora/brown/text"]


@pytest.mark.parametrize(
    ("content", "sha256", "message"),
    [
        (None, None, "404"),
        (b"<html>Sign in to this network</html>", None, "damaged"),
        (BROWN, "0" * 64, "checksum"),
        (zipped({"other/file": b""}), None, "does not hold brown"),
    ],
    ids=["absent", "not an archive", "wrong checksum", "wrong content"],
)
def test_a_failing_source_is_explained_or_gives_way(site, cache, content, sha256, message):
    bad = site.source("bad.zip", content, sha256=sha256)
    site.offer("brown", bad)
    with pytest.raises(DsmError, match=f"could not fetch brown .makers: .*{message}"):
        fetch("brown")
    assert kept(cache) == []
    site.offer("brown", bad, site.source("b.zip", BROWN, sha256=hashlib.sha256(BROWN).hexdigest()))
    assert (fetch("brown") / "ca01").exists()


def test_a_broken_connection_leaves_nothing_behind(site, cache):
    site.offer("brown", site.source("brown.zip", BROWN))
    site.cut_short = True
    with pytest.raises(DsmError, match=r"connection to .* failed"):
        fetch("brown")
    assert kept(cache) == []


def test_a_pinned_source_is_the_only_one_tried(site, monkeypatch):
    second = replace(site.source("second.zip", BROWN), name="conda-forge")
    site.offer("brown", site.source("first.zip", BROWN), second)
    monkeypatch.setenv("DSM_SOURCE", "conda")
    with pytest.raises(DsmError, match="comes from makers or conda-forge"):
        fetch("brown")
    monkeypatch.setenv("DSM_SOURCE", "conda-forge")
    fetch("brown")
    assert site.requests == ["/second.zip"]


def test_simultaneous_fetches_share_one_download(site):
    site.offer("brown", site.source("brown.zip", BROWN))
    with ThreadPoolExecutor(4) as threads:
        texts = threads.map(lambda name: (fetch(name) / "ca01").read_text(), ["brown"] * 4)
        assert list(texts) == ["beer"] * 4
    assert len(site.requests) == 1


def test_an_unreachable_conda_forge_is_explained(site, monkeypatch):
    site.offer("brown", Source("conda-forge", "brown", package="nltk_data"))
    monkeypatch.setenv("RATTLER_CACHE_DIR", str(module.cache_folder() / "rattler"))
    for proxy in ("HTTPS_PROXY", "https_proxy"):  # the site refuses to be one
        monkeypatch.setenv(proxy, f"http://127.0.0.1:{site.server_port}")
    with pytest.raises(DsmError, match="conda-forge: its list of packages cannot be read"):
        fetch("brown")


def test_an_unusable_cache_folder_is_explained(site, cache):
    site.offer("brown", site.source("brown.zip", BROWN))
    cache.write_text("a file")
    with pytest.raises(DsmError, match="DSM_CACHE"):
        fetch("brown")


def test_installed_nltk_data_needs_no_download(site, tmp_path):
    installed = tmp_path / "nltk_data/corpora"
    (installed / "abc").mkdir(parents=True)
    (installed / "brown.zip").write_bytes(BROWN)
    assert fetch("abc") == installed / "abc"
    assert (fetch("brown") / "ca01").read_text() == "beer"


def test_an_installed_parser_is_used_as_it_is(cache, tmp_path, monkeypatch):
    files = {
        "de_core_news_sm/__init__.py": "",
        "de_core_news_sm/de_core_news_sm-3.8.0/config.cfg": "",
        "de_core_news_sm-3.8.0.dist-info/entry_points.txt": (
            "[spacy_models]\nde_core_news_sm = de_core_news_sm"
        ),
    }
    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(tmp_path / "packages")
    monkeypatch.syspath_prepend(tmp_path / "packages")
    assert find_parser("de_core_news_sm") == "de_core_news_sm"
    assert fetch("de_core_news_sm") == tmp_path / "packages/de_core_news_sm/de_core_news_sm-3.8.0"
    assert not cache.exists()


def test_a_parser_is_a_folder_or_a_catalogue_name(site, tmp_path):
    model = tarred({"model/config.cfg": b""})
    site.offer("en_core_web_sm", site.source("sm.tar.gz", model, "model"))
    folder = find_parser("en_core_web_sm")
    assert folder == str(fetch("en_core_web_sm")) == find_parser(folder)
    with pytest.raises(DsmError, match=r"folder that holds its config\.cfg"):
        find_parser(str(tmp_path))


@pytest.mark.parametrize("model", ["./en_core_web_sm", "en_core_web_s", "wordnet", "numpy"])
def test_no_other_parser_name_turns_into_a_download(site, model):
    with pytest.raises(DsmError, match="not an installed spaCy model"):
        find_parser(model)


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(DsmError, match="Did you mean 'wordnet'"):
        fetch("wordnett")


def test_the_sample_comes_with_the_package(site):
    assert len(fetch("sample").read_text("utf-8").split("\n\n")) == 30


def test_importing_is_light():
    heavy = {"spacy", "nltk", "pandas", "rattler", "pooch"}
    script = f"import sys, dsm.catalogue; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_spacy_loads_the_real_model():
    import spacy

    parse = spacy.load(fetch("en_core_web_sm"))
    assert parse("We ordered two beers.")[3].lemma_ == "beer"


def test_conda_forge_serves_a_model_inside_an_event_loop(cache, monkeypatch):
    async def notebook_cell():
        return fetch("en_core_web_sm")

    monkeypatch.setenv("DSM_SOURCE", "conda-forge")
    monkeypatch.setattr(module, "_installed_parser", lambda name: None)
    assert (asyncio.run(notebook_cell()) / "config.cfg").is_relative_to(cache)
