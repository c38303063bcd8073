"""Train gensim's skip-gram and our default on the same tokenised text, and score both.

    python evaluation/word2vec.py 'wiki/*.txt.xz' gold/ work/ [--parsed wiki.corpus]

The work folder keeps the tokens, and gensim's vectors and time, for the next run.
"""

import argparse
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from speed_jobs import Job

import dsm
from dsm.parallel import worker_count

MIN_COUNT, DIM, ANALOGY_WORDS = 20, 300, 30_000
# The presets were tuned on the first two of these, and on MSR's analogies.
SIMILARITY = {
    "MEN dev": "MEN_dataset_lemma_form.dev",
    "WS-353": "combined.tab",
    "MEN test": "MEN_dataset_lemma_form.test",
    "SimLex": "SimLex-999.txt",
}
ANALOGIES = {"MSR": "msr.csv", "Google": "questions-words.txt"}


def clocked(train: Callable[[], Any]) -> tuple[Any, dict[str, float]]:
    """A result and its cost. Processor time is the steadier of the two on a busy machine."""
    wall, processor = time.perf_counter(), time.process_time()
    result = train()
    return result, {"seconds": time.perf_counter() - wall, "cpu": time.process_time() - processor}


def skip_gram(tokens: Path) -> tuple[dsm.Space, dict[str, float]]:
    vectors, cost = tokens.with_name("gensim.bin"), tokens.with_name("gensim.json")
    if not cost.exists():
        from gensim.models import Word2Vec

        options = {"sg": 1, "window": 5, "epochs": 5, "min_count": MIN_COUNT, "vector_size": DIM}
        model, spent = clocked(
            lambda: Word2Vec(corpus_file=str(tokens), workers=worker_count(), **options)
        )
        model.wv.save_word2vec_format(str(vectors), binary=True)
        cost.write_text(json.dumps(spent))
    return dsm.read_word_vectors(vectors), json.loads(cost.read_text())


def scores(space: dsm.Space, gold: Path) -> dict[str, float]:
    """Spearman's correlations, and accuracy by each method of solving analogies."""

    def score(file: str, **options: Any) -> float:
        return dsm.evaluate(space, next(gold.rglob(file)), **options)["score"].item()

    found = {name: score(file) for name, file in SIMILARITY.items()}
    for name, file in ANALOGIES.items():
        for method in ("3cosadd", "3cosmul"):
            found[f"{name} {method}"] = score(file, analogy=method, top=ANALOGY_WORDS)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", help="raw English, a paragraph a line")
    parser.add_argument("gold", type=Path, help="a folder that holds the benchmark files")
    parser.add_argument("work", type=Path, help="a folder for the tokens and gensim's vectors")
    parser.add_argument("--parsed", help="the same text as a parsed corpus, for --preset parsed")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    tokens = arguments.work / "tokens.txt"
    if not tokens.exists():
        job, draft = Job(arguments.text, scale=1), tokens.with_suffix(".partial")
        job.write(str(draft), job.sentences(), math.inf)
        draft.rename(tokens)

    options: dict[str, Any] = {"key": "form", "min_count": MIN_COUNT, "dim": DIM}
    runs = {
        "gensim": lambda: skip_gram(tokens),
        "default": lambda: clocked(lambda: dsm.build(tokens, format="tokens", **options)),
    }
    if parsed := arguments.parsed:
        runs["parsed"] = lambda: clocked(lambda: dsm.build(parsed, preset="parsed", **options))
    table = {}
    for name, run in runs.items():
        space, cost = run()
        table[name] = {"rows": len(space), **scores(space, arguments.gold), **cost}
    print(pd.DataFrame(table).round(3).to_string())


if __name__ == "__main__":
    main()
