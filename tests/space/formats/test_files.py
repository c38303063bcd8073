import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import dsm
from dsm.space.formats.files import FORMATS
from dsm.space.rows import dense

KEYS = ["1990", "ice cream", "ice_cream", "ice␠cream", "a\tb\n", '"', "nan", "naïve", "no\u00a0"]
VALUES = np.random.default_rng(0).normal(size=(len(KEYS), 4)).astype(np.float32)
NAMES = [f"x{format.endings[0]}" for format in FORMATS.values()]


@pytest.fixture(scope="module", params=["dense", "sparse"])
def space(request):
    if request.param == "dense":
        return dsm.Space(KEYS, VALUES * np.float32([1, 1e-9, 1e9, 1]))
    counts = np.where(VALUES > 0, np.round(VALUES * 100), 0)
    counts[-1] = counts[:, -1] = 0
    return dsm.from_pandas(pd.DataFrame(counts, KEYS, ["red", "dark blue", "7", "unused"]))


@pytest.mark.parametrize("name", [*NAMES, "x.txt.gz", "x.sm.xz", "x.mtx.gz", "x.space"])
def test_what_is_written_is_read_back(space, name, tmp_path):
    dsm.export_space(space, tmp_path / name)
    back = dsm.import_space(tmp_path / name)
    assert back.keys == KEYS and np.array_equal(dense(back.matrix), dense(space.matrix))
    if not name.startswith(("x.txt", "x.bin", "x.glove")):
        assert back.columns == space.columns and type(back.matrix) is type(space.matrix)


@pytest.mark.parametrize("name", ["x.txt", "x.bin", "x.glove"])
def test_gensim_reads_what_is_written(space, name, tmp_path):
    load = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format
    dsm.export_space(space, tmp_path / name)
    theirs = load(tmp_path / name, binary=name == "x.bin", no_header=name == "x.glove")
    assert np.array_equal(theirs.vectors, dense(space.matrix))
    assert theirs.index_to_key[:3] == ["1990", "ice␠cream", "ice_cream"]


def test_gensim_reads_matrix_market(space, tmp_path):
    gensim = pytest.importorskip("gensim")
    dsm.export_space(space, tmp_path / "x.mm")
    theirs = gensim.matutils.corpus2dense(gensim.corpora.MmCorpus(str(tmp_path / "x.mm")), 4).T
    assert np.array_equal(theirs, dense(space.matrix))


def test_a_file_is_replaced_only_by_force_and_only_whole(space, tmp_path):
    (tmp_path / "x.rows").write_text("mine\n")
    with pytest.raises(dsm.DsmError, match=r"x\.rows exists. Pass --force"):
        dsm.export_space(space, tmp_path / "x.sm")
    with pytest.raises(dsm.DsmError, match="empty key"):
        dsm.export_space(
            dsm.Space([""], VALUES[:1]), tmp_path / "x.rows", format="glove", force=True
        )
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine\n"]
    dsm.export_space(space, tmp_path / "x.sm", force=True)
    dsm.export_space(space, tmp_path / "x.dm")


def test_dissects_examples_give_its_own_output(shared):
    folder = shared / "formats" / "dissect"
    for name in ("in/ex01.sm", "out/ex01.sm", "out/ex01.dm"):
        space = dsm.import_space(folder / name)
        assert (space.keys, space.columns) == (["car", "book"], ["red", "blue", "readable"])
        assert space.matrix.toarray().tolist() == [[5, 1, 0], [3, 0, 6]]
    core, phrases = (dsm.import_space(folder / "in" / name) for name in ("ex01.sm", "ex05.sm"))
    for line in (folder / "in" / "sim_data.txt").read_text().splitlines()[1:]:
        word, phrase, expected = line.split()[:3]
        assert core.similarity(word, phrase, other=phrases) == pytest.approx(float(expected))
    for file in (folder / "unittest").glob("*.[sd]m*"):
        assert len(dsm.import_space(file))


def test_lists_of_rows_and_columns_choose_and_order_and_repeats_add_up(tmp_path):
    (tmp_path / "x.sm").write_text("a x 1\nb y 2\r\n\n c  x 3\na\tx\t4\na z 9\n")
    (tmp_path / "x.rows").write_text("b 10\na 20\n")
    (tmp_path / "x.cols").write_text("y\nx\n")
    assert dsm.import_space(tmp_path / "x.sm").matrix.toarray().tolist() == [[2, 0], [0, 5]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.sm", "a x 1\nb 2\n", "'b 2' is not a row, a column and a value"),
        ("x.sm", "a x many\n", "many"),
        ("x.sm", "a x nan\n", "not finite"),
        ("x.sm", "", "no entries"),
        ("x.mtx", "a x 1\n", "cannot be read as Matrix Market"),
        ("x.parquet", "a x 1\n", "cannot be read as vectors in Parquet"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(dsm.DsmError, match=message):
        dsm.import_space(tmp_path / name)


def test_imported_counts_are_projected_like_our_own(corpus, core, tmp_path):
    counts = dsm.build(corpus, preset="coercion", min_count=2, weight="none", dim=0)
    dsm.export_space(counts, tmp_path / "x.sm")
    projected = core.project(dsm.import_space(tmp_path / "x.sm"))
    assert projected["beer-n"] == pytest.approx(core["beer-n"], abs=1e-4)


def test_exported_vectors_keep_their_tags_and_may_rejoin_their_basis(core, tmp_path):
    for name in ("x.bin", "x.parquet"):
        dsm.export_space(core, tmp_path / name)
    assert dsm.import_space(tmp_path / "x.bin").resolve("beer") == "beer-n"
    for back in (
        dsm.import_space(tmp_path / "x.bin", basis=core),
        dsm.import_space(tmp_path / "x.parquet"),
    ):
        assert core.similarity("beer-n", "beer-n", other=back) == pytest.approx(1)


def test_parquet_from_pandas_is_read_in_either_layout(tmp_path):
    pd.DataFrame(VALUES, KEYS).rename(columns=str).to_parquet(tmp_path / "wide.parquet")
    pd.DataFrame({"word": KEYS, "embedding": list(VALUES)}).to_parquet(tmp_path / "lists.parquet")
    for file in tmp_path.iterdir():
        back = dsm.import_space(file)
        assert back.keys == KEYS and np.array_equal(back.matrix, VALUES)


def test_a_space_goes_through_pandas(space):
    frame = dsm.to_pandas(space)
    assert np.array_equal(frame.to_numpy(), dense(space.matrix))
    back = dsm.from_pandas(frame)
    assert (back.keys, back.columns) == (KEYS, space.columns)
    assert np.array_equal(dense(back.matrix), dense(space.matrix))


def test_gensim_finds_the_same_neighbours(core):
    pytest.importorskip("gensim")
    vectors = dsm.to_gensim(core)
    theirs = [key for key, _ in vectors.most_similar("beer-n", topn=3)]
    assert theirs == core.neighbours("beer-n", k=3)["neighbour"].tolist()
    assert np.array_equal(dsm.from_gensim(vectors).frequencies, core.frequencies)


@pytest.mark.parametrize("store", [np.asarray, csr_array])
def test_the_vectorizer_takes_means_within_a_pipeline(store):
    vectorizer = dsm.SpaceVectorizer(dsm.Space(["a", "b", "c"], store(np.eye(3))))
    means = vectorizer.fit_transform(["A b unknown", ["c", "c", "a", "c"]])
    assert dense(means).tolist() == [[0.5, 0.5, 0], [0.25, 0, 0.75]]
    pipeline = make_pipeline(vectorizer, LogisticRegression())
    assert cross_val_score(pipeline, ["a", "a c", "b", "b c"], [0, 0, 1, 1], cv=2).min() == 1
