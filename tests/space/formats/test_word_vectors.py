import numpy as np
import pytest
from xopen import xopen

import dsm
from dsm.space.formats import word_vectors

WORDS = ["cat", "naïve", "1990", "#", "no\u00a0break", "nan"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype("<f4")


def text(end=b"\n"):
    return rows(lambda vector: " ".join(map(str, vector)).encode() + end)


def rows(written):
    return b"".join(w.encode() + b" " + written(v) for w, v in zip(WORDS, MATRIX, strict=True))


LAYOUTS = {
    "glove": text(),
    "no last newline": text()[:-1],
    "windows": b"\xef\xbb\xbf" + text(b"\r\n"),
    "word2vec": b"6 5\n" + text(b" \n"),
    "binary": b"6 5\n" + rows(np.ndarray.tobytes),
    "binary with newlines": b"6 5\n" + rows(lambda vector: vector.tobytes() + b"\n"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, suffix=""):
        with xopen(tmp_path / f"vectors{suffix}", "wb", threads=0) as file:
            file.write(content)
        return dsm.read_word_vectors(tmp_path / f"vectors{suffix}")

    return read


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_space(read, layout, suffix, monkeypatch):
    monkeypatch.setattr(word_vectors, "_BLOCK_BYTES", 80)
    space = read(LAYOUTS[layout], suffix)
    assert space.keys == WORDS and np.array_equal(space.matrix, MATRIX)


def test_real_files_equal_gensim(shared):
    oracle = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format
    files = sorted((shared / "formats" / "word-vectors").glob("*/*"))
    assert files
    for file in files:
        kind = {"binary": file.suffix == ".bin", "no_header": file.parent.name == "glove"}
        ours, theirs = dsm.read_word_vectors(file), oracle(file, unicode_errors="replace", **kind)
        assert ours.keys == theirs.index_to_key and np.array_equal(ours.matrix, theirs.vectors)


def test_a_word_may_have_spaces_and_a_repeat_is_dropped(read, caplog):
    space = read(b"a 1 2\n. . . 3 4\na 5 6\n")
    assert space.keys == ["a", ". . ."] and space.matrix.tolist() == [[1, 2], [3, 4]]
    assert "first vector" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "first line"),
        (b"Some plain prose.\n", "cannot be read"),
        (b"a 1 2\nb 1\n", "'b 1' is not a word and 2 numbers"),
        (b"a 1 2\nb 0.1 0.2 0.3\n", "not a word and 2 numbers"),
        (b"a 1 2\nb nan 2\n", "'b' is not finite"),
        (b"7 5\n" + text(), "promises 7 words"),
        (LAYOUTS["binary"][:-1], "middle of a vector"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(read, content, message):
    with pytest.raises(dsm.DsmError, match=message):
        read(content)
