"""Tables 2 and 3 and both figures, on vectors that the tests plant in the text."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dsm
from dsm.cli.app import main
from dsm.encoders.contextual import NetworkEncoder
from dsm.studies.flexibility.asymmetry import paired_test, unpaired_test

WORDS = [f"w{n}" for n in range(12)]


class Planted:
    """A use's vector is written after it. Layer 0 has only its last two coordinates."""

    layers, dim, identity = 2, 3, "planted"

    def run(self, sentences, layers):
        vectors = np.array([sentence.forms[1:4] for sentence in sentences], dtype=np.float32)
        return np.array([vectors * [layer, 1, 1] for layer in layers], dtype=np.float32)


def planted(max_uses=None):
    return NetworkEncoder(Planted(), name="planted", layer=-1, max_uses=max_uses, cache=False)


def sentence(word, tag, vector):
    return " ".join([f"{word}/{word}/{tag}", *(f"{x}/{x}/X" for x in vector)])


@pytest.fixture(scope="module")
def vectors():
    """The first seven words are mostly nouns. Each word's dominant class scatters more."""
    random, vectors = np.random.default_rng(0), {}
    for n, word in enumerate(WORDS):
        for tag, centre in [("NOUN", [9, 1, 1]), ("VERB", [9, 1, n])]:
            size, scale = (40, 2) if (tag == "NOUN") == (n < 7) else (30, 1)
            vectors[word, tag] = random.normal(centre, scale, (size, 3)).round(2)
    return vectors


@pytest.fixture
def path(vectors, treebank):
    return treebank(*(sentence(*key, x) for key, rows in vectors.items() for x in rows))


@pytest.fixture
def ratings(tmp_path):
    scores = [2, 2, 1.8, 1.6, 1.8, 1, 1.2, 1, 0.4, 0.6, 0, 0]
    table = pd.DataFrame({"lemma": [*WORDS, "absent"], "mean_score": [*scores, 1]})
    table.to_csv(tmp_path / "ratings.csv", index=False)
    return tmp_path / "ratings.csv"


def cosines(vectors, first=0):
    means = {key: rows[:, first:].mean(axis=0) for key, rows in vectors.items()}
    units = {key: mean / np.linalg.norm(mean) for key, mean in means.items()}
    return np.array([units[word, "NOUN"] @ units[word, "VERB"] for word in WORDS])


@pytest.mark.parametrize(
    ("ours", "theirs", "size"),
    [(unpaired_test, stats.ttest_ind, 5), (paired_test, stats.ttest_rel, 9)],
)
def test_student_s_tests_are_scipy_s(ours, theirs, size):
    first, second = np.split(np.random.default_rng(0).normal(size=9 + size), [9])
    found, expected = ours(first, second), theirs(first, second)
    assert (found.t, found.p, found.df) == pytest.approx((*expected, expected.df))
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert all(np.isnan(ours(np.ones(n), np.zeros(n)).p) for n in (0, 1, 5))


def test_the_metrics_follow_the_paper_s_equations(path, vectors):
    study = dsm.flexibility_study(path, encoders=planted())
    [row], shifts = study.results["metrics"], 1 - cosines(vectors)
    assert row["noun_to_verb_shift"] == pytest.approx(shifts[:7].mean(), rel=1e-4)
    assert row["verb_to_noun_shift"] == pytest.approx(shifts[7:].mean(), rel=1e-4)
    assert row["shift_p"] == pytest.approx(stats.ttest_ind(shifts[:7], shifts[7:])[1], rel=1e-3)

    rarer = [rows for rows in vectors.values() if len(rows) == 30]
    minority = [np.linalg.norm(rows - rows.mean(axis=0), axis=1).mean() for rows in rarer]
    assert row["minority_variation"] == pytest.approx(np.mean(minority))
    assert row["majority_variation"] == pytest.approx(2 * np.mean(minority), rel=0.1)
    lemmas = study.tables["shifts"]
    expected = stats.ttest_rel(lemmas["variation_noun"], lemmas["variation_verb"])
    assert row["class_p"] == pytest.approx(expected.pvalue)


def test_each_language_meets_each_encoder(path, tmp_path):
    inputs = [dsm.ingest(path, tmp_path / name) for name in ("one", "two")]
    tables = dsm.flexibility_study(inputs, encoders=[planted(), planted(20)]).tables
    assert tables["table2"]["language"].tolist() == ["one", "two"]
    assert tables["table3"]["encoder"].tolist() == ["planted", "planted (2)"] * 2
    tally = tables["overall"].query("test == 'dominance'")
    assert tally[["first_greater", "second_greater"]].to_numpy().tolist() == [[2, 0]] * 2


def test_a_larger_sample_of_lemmas_holds_a_smaller(path):
    def drawn(most, seed):
        study = dsm.flexibility_study(path, encoders=planted(), max_lemmas=most, seed=seed)
        return set(study.tables["shifts"]["word"])

    assert drawn(3, seed=0) < drawn(6, seed=0) != drawn(6, seed=1)


def test_long_sentences_count_towards_dominance_but_are_not_encoded(treebank):
    short = [sentence("w", tag, [1, 2, 3]) for tag in ["NOUN"] * 3 + ["VERB"] * 2]
    path = treebank(*short, *[sentence("w", "VERB", [3, 2, 1, 0])] * 5)
    study = dsm.flexibility_study(path, encoders=planted(), min_uses=2, max_length=4)
    [row] = study.tables["shifts"].to_dict("records")
    assert (row["dominant"], row["n_verb"], row["used_verb"]) == ("verb", 7, 2)
    assert row["shift"] == pytest.approx(0, abs=1e-6)


def test_the_probe_is_spearman_s_rho_in_each_layer(path, vectors, ratings):
    study = dsm.flexibility_study(path, encoders=planted(), ratings=ratings, max_lemmas=0)
    scores = pd.read_csv(ratings)["mean_score"][:-1]
    assert [row["layer"] for row in study.results["probe"]] == [0, 1]
    for row in study.results["probe"]:
        expected = stats.spearmanr(cosines(vectors, first=1 - row["layer"]), scores)
        assert (row["spearman"], row["p"]) == pytest.approx(tuple(expected))
        assert (row["words"], row["rated"]) == (12, 13)


def test_a_listed_word_is_its_own_lemma_if_that_has_both_classes(treebank):
    english = ["train/train/NOUN", "training/train/VERB", "training/training/NOUN"]
    french = ["voyage/voyage/NOUN", "voyage/voyager/VERB"]
    path = treebank(*[f"{token} 1/1/X 2/2/X 3/3/X" for token in english + french] * 2)
    study = dsm.flexibility_study(path, encoders=planted(), min_uses=2, plot=["Train", "voyager"])
    assert study.tables["scatter"]["word"].tolist() == ["train"] * 4 + ["voyager"] * 4


def test_the_plot_has_the_first_two_principal_components(path, vectors, caplog):
    points = dsm.flexibility_study(path, encoders=planted(), plot=["w9", "wx"]).tables["scatter"]
    rows = np.array([text.split()[1:] for text in points["sentence"]], dtype=float)
    variances, axes = np.linalg.eigh(np.cov(rows.T))
    expected = (rows - rows.mean(axis=0)) @ axes[:, [2, 1]]
    np.testing.assert_allclose(points[["pc1", "pc2"]].abs(), abs(expected), atol=1e-4)
    assert points["explained"][0] == pytest.approx(variances[1:].sum() / variances.sum())
    assert (points["class"] == "verb").sum() == 40 and "'wx' is not plotted" in caplog.text


def test_a_word_rated_twice_is_refused(path, tmp_path):
    (tmp_path / "mine.csv").write_text("word,rating\nwork,1\nWork,2\n")
    with pytest.raises(dsm.DsmError, match="line 3: 'work' is rated twice"):
        dsm.flexibility_study(path, encoders=planted(), ratings=tmp_path / "mine.csv")


def run(*arguments, status="0"):
    with pytest.raises(SystemExit, match=status):
        main(["study", "flexibility", *map(str, arguments)])


@pytest.mark.parametrize("min_uses", [30, 31])
def test_the_command_writes_its_folder(path, ratings, tmp_path, min_uses, capsys):
    dsm.build(path, tmp_path / "core", min_count=1, dim=5)
    options = ["--encoder", tmp_path / "core", "--ratings", ratings, "--min-uses", min_uses]
    run(path, *options, "-o", tmp_path / "out")
    files = {file.name for file in (tmp_path / "out").iterdir()}
    results = json.loads((tmp_path / "out" / "results.json").read_bytes())
    [metrics], [probe] = results["metrics"], results["probe"]
    assert {"table1.csv", "table2.csv", "table3.csv", "probe.csv"} < files
    if min_uses == 30:
        assert {"figure1.pdf", "figure2.png"} < files and metrics["lemmas"] == probe["words"] == 12
    else:
        assert metrics["shift_p"] is probe["spearman"] is None and metrics["note"] and probe["note"]
        assert "none has 31 uses of each class" in capsys.readouterr().err


def test_a_model_s_options_leave_the_baseline_alone(path, ratings, shared, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("DSM_VECTOR_CACHE", str(tmp_path / "vectors"))
    (tmp_path / "glove.txt").write_text("".join(f"{word} 1 2\n" for word in WORDS))
    options = ["--encoder", tmp_path / "glove.txt", "--max-uses", 3, "-o", tmp_path / "out"]
    run(path, *options, status="1")
    run(path, *options, "--encoder", shared / "elmo", "--ratings", ratings)
    results = json.loads((tmp_path / "out" / "results.json").read_bytes())
    assert [row["layer"] for row in results["probe"]] == [None, 0, 1, 2]
    assert [e["max_uses"] for e in results["provenance"]["encoders"].values()] == [None, 3]
