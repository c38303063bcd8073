"""The jobs of speed.py that use a built space: measures, benchmarks, composition and files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from speed_jobs import Job
from stopwatch import timed

import dsm


def best_of(rounds: int, work: Callable[[], Any]) -> Any:
    for _ in range(rounds):
        with timed():
            result = work()
    return result


class VectorJob(Job):
    """Works on the first 30,000 rows of a dense space. Each side saves a result to compare."""

    needs = "space"

    def prepare(self) -> None:
        whole = dsm.load(self.source)
        # Rows of one length may be copies, as cat-n and cat-sg can be, and would tie.
        distinct = np.sort(np.unique(whole.lengths, return_index=True)[1])
        rows = distinct[whole.lengths[distinct] > 0][: int(30_000 * self.scale)]
        dsm.Space([f"w{row}" for row in range(len(rows))], whole.matrix[rows]).save("s.space")
        self.write_inputs(self.space(), np.random.default_rng(0))

    def write_inputs(self, space: "dsm.Space", random: np.random.Generator) -> None:
        pass

    def space(self) -> "dsm.Space":
        return dsm.load("s.space")

    def compare(self) -> None:
        same = np.isclose(np.load("ours.npy"), np.load("peer.npy"), rtol=1e-3, atol=1e-4)
        print(f"  {same.mean():.2%} of the results are the same")


class Analogies(VectorJob):
    """19,500 analogies on 900 words, against gensim's evaluate_word_analogies on a 50th, scaled."""

    command = "dsm evaluate s.space all.txt"

    def write_inputs(self, space: "dsm.Space", random: np.random.Generator) -> None:
        pairs = space.neighbours(random.choice(space.keys, 450, replace=False).tolist(), k=1)
        texts = (pairs["word"] + " " + pairs["neighbour"]).tolist()
        lines = [" ".join(two) for two in random.choice(texts, (19_500, 2))]
        Path("all.txt").write_text("\n".join([": all", *lines]))
        Path("some.txt").write_text("\n".join([": some", *lines[:390]]))

    def ours(self) -> None:
        np.save("ours", dsm.evaluate(self.space(), "some.txt")["score"])
        best_of(1, lambda: dsm.evaluate(self.space(), "all.txt"))

    def peer(self) -> None:
        vectors = dsm.to_gensim(self.space())
        with timed(times=50):
            np.save("peer", vectors.evaluate_word_analogies("some.txt")[0])


class Analogy(VectorJob):
    """One analogy by 3CosMul, against gensim's most_similar_cosmul."""

    def ours(self) -> None:
        space = self.space()
        table = best_of(5, lambda: dsm.analogy(space, "w100", "w200", "w300", method="3cosmul"))
        np.save("ours", space.rows(table["answer"]))

    def peer(self) -> None:
        vectors = dsm.to_gensim(self.space())
        found = best_of(5, lambda: vectors.most_similar_cosmul(["w200", "w300"], ["w100"]))
        np.save("peer", [vectors.get_index(key) for key, _ in found])


class Pairs(VectorJob):
    """3,000 rated pairs, against gensim's evaluate_word_pairs."""

    def write_inputs(self, space: "dsm.Space", random: np.random.Generator) -> None:
        pairs = random.choice(space.keys, (3000, 2))
        Path("pairs.txt").write_text("".join(f"{a}\t{b}\t{random.random()}\n" for a, b in pairs))

    def ours(self) -> None:
        space = self.space()
        np.save("ours", best_of(3, lambda: dsm.evaluate(space, "pairs.txt"))["score"])

    def peer(self) -> None:
        vectors = dsm.to_gensim(self.space())
        np.save("peer", best_of(3, lambda: vectors.evaluate_word_pairs("pairs.txt"))[1].statistic)


class Euclidean(VectorJob):
    """Ten Euclidean neighbours each of 512 words, against scikit-learn's NearestNeighbors."""

    measure, words = "euclidean", 512

    def ours(self) -> None:
        space = self.space()
        words = space.keys[:: len(space) // self.words][: self.words]
        space.neighbours(words[0], measure=self.measure)
        found = best_of(1, lambda: space.neighbours(words, measure=self.measure))
        np.save("ours", found["similarity"])

    def peer(self) -> None:
        from sklearn.neighbors import NearestNeighbors

        rows = self.space().matrix.copy()
        queries = rows[:: rows.shape[0] // self.words][: self.words]
        search = NearestNeighbors(algorithm="brute", metric=self.measure, n_jobs=-1).fit(rows)
        distances = best_of(1, lambda: search.kneighbors(queries, 11))[0]
        np.save("peer", 1 / (1 + distances[:, 1:].ravel()))


class Manhattan(Euclidean):
    """Ten Manhattan neighbours each of 128 words, against scikit-learn's NearestNeighbors."""

    measure, words = "manhattan", 128


class SparseManhattan(Manhattan):
    """The same in a sparse PPMI space of 10,000 x 2,000."""

    needs = "corpus"

    def prepare(self) -> None:
        limits = {"max_targets": int(10_000 * self.scale), "max_contexts": 2000}
        space = dsm.build(self.source, context="window:1", weight="ppmi", dim=0, **limits)
        # The peer would take an empty row for a neighbour.
        rows = np.flatnonzero(space.lengths > 0)
        dsm.Space([space.keys[row] for row in rows], space.matrix[rows]).save("s.space")


class JensenShannon(SparseManhattan):
    """Jensen-Shannon neighbours of 128 words there, against scipy's cdist on 4 of them, scaled."""

    measure = "jensen-shannon"

    def peer(self) -> None:
        from scipy.spatial.distance import cdist

        rows = self.space().matrix.toarray()
        with timed(times=self.words / 4):
            distances = cdist(rows[:: len(rows) // self.words][:4], rows, "jensenshannon")
        np.save("peer", 1 - np.sort(distances)[:, 1:11].ravel() ** 2 / np.log(2))
        np.save("ours", np.load("ours.npy")[:40])


class Align(VectorJob):
    """Procrustes alignment, against scipy's orthogonal_procrustes on the shared unit vectors."""

    def spaces(self) -> tuple["dsm.Space", "dsm.Space"]:
        space = self.space()
        return dsm.Space(space.keys[::-1], space.matrix[::-1, ::-1].copy()), space

    def ours(self) -> None:
        moved, reference = self.spaces()
        np.save("ours", best_of(3, lambda: dsm.align(moved, reference)).matrix[:100])

    def peer(self) -> None:
        from scipy.linalg import orthogonal_procrustes

        moved, reference = map(dsm.to_gensim, self.spaces())

        def align() -> np.ndarray:
            shared = [key for key in moved.index_to_key if key in reference]
            sides = moved, reference
            a, b = (v.get_normed_vectors()[[v.key_to_index[k] for k in shared]] for v in sides)
            return moved.vectors @ orthogonal_procrustes(a, b)[0]

        np.save("peer", best_of(3, align)[:100])


class LexicalFunction(VectorJob):
    """Training and applying 20 lexical functions of 200 phrases each, against RidgeCV."""

    def write_inputs(self, space: "dsm.Space", random: np.random.Generator) -> None:
        keys = [f"w{first} w{second}" for first in range(20) for second in range(200)]
        phrases = dsm.compose(space, keys)
        noise = random.normal(scale=phrases.matrix.std(), size=phrases.matrix.shape)
        replace(phrases, matrix=phrases.matrix + noise.astype(np.float32)).save("seen.space")

    def ours(self) -> None:
        space, seen = self.space(), dsm.load("seen.space")
        train, compose = dsm.train_composition, dsm.compose
        best_of(2, lambda: compose(space, seen.keys, train(space, seen, "lexical-function")))

    def peer(self) -> None:
        from sklearn.linear_model import RidgeCV

        x, ys = self.space().matrix[:200], np.split(dsm.load("seen.space").matrix, 20)
        model = RidgeCV(np.logspace(-6, 2, 33) * (x**2).sum() / 200, fit_intercept=False)
        best_of(1, lambda: [model.fit(x, y).predict(x) for y in ys])

    def compare(self) -> None:
        pass


class Vectorize(VectorJob):
    """The mean vectors of 5,000 texts of 20 words, against gensim's get_mean_vector."""

    def texts(self, keys: list[str]) -> list[list[str]]:
        return np.random.default_rng(0).choice(keys, (5000, 20)).tolist()

    def ours(self) -> None:
        vectorizer = dsm.SpaceVectorizer(self.space())
        texts = self.texts(vectorizer.space.keys)
        np.save("ours", best_of(2, lambda: vectorizer.transform(texts)))

    def peer(self) -> None:
        vectors = dsm.to_gensim(self.space())
        texts, mean = self.texts(vectors.index_to_key), vectors.get_mean_vector
        np.save("peer", best_of(1, lambda: [mean(text, pre_normalize=False) for text in texts]))


class Text(VectorJob):
    """Writing 10,000 vectors as word2vec text and reading them back, against gensim."""

    name = "vectors.txt"

    def space(self) -> "dsm.Space":
        whole, rows = super().space(), int(10_000 * self.scale)
        return dsm.Space(whole.keys[:rows], np.array(whole.matrix[:rows]))

    def ours(self) -> None:
        space, write, read = self.space(), dsm.export_space, dsm.import_space
        with timed():
            write(space, self.name)
            back = read(self.name)
        np.save("ours", back.matrix[:100])

    def peer(self) -> None:
        vectors, binary = dsm.to_gensim(self.space()), self.name.endswith(".bin")
        with timed():
            vectors.save_word2vec_format("theirs", binary=binary)
            back = vectors.load_word2vec_format("theirs", binary=binary)
        np.save("peer", back.vectors[:100])


class Binary(Text):
    """The same as word2vec binary."""

    name = "vectors.bin"


JOBS: dict[str, type[Job]] = {
    "analogies": Analogies,
    "analogy": Analogy,
    "pairs": Pairs,
    "euclidean": Euclidean,
    "manhattan": Manhattan,
    "sparse-manhattan": SparseManhattan,
    "jensen-shannon": JensenShannon,
    "align": Align,
    "lexical-function": LexicalFunction,
    "vectorize": Vectorize,
    "text": Text,
    "binary": Binary,
}
