"""The matcher against a naive one, which shares neither its parser nor its method.

Each generator below returns the text of a piece of query and a function that does what it says.
"""

import random
import re
from dataclasses import dataclass

import numpy as np
import pytest

from dsm.query import find as find_module
from dsm.query.chunk import Chunk
from dsm.query.compiled_chunk import CompiledChunk
from dsm.query.find import find

FORMS = ["a", "A", "b", "ab", "É", "é", "."]
TAGS = ["NOUN", "VERB", "ADJ"]
FEATS = ["_", "Case=Acc", "Case=Acc,Dat|Number=Plur", "Number=Sing|Number[psor]=Plur"]
RELATIONS = ["det", "obj", "obl", "obl:tmod"]
VALUES = {
    "form": ["a", "a|b", "é", "a?b", r"\.", ".", r"\w+", r"\W", "[^a]", "absent"],
    "lemma": ["a", "é|ab", "a.*"],
    "upos": ["NOUN", "verb", "NOUN|ADJ"],
    "deprel": ["det", "obl", "obl.*", "obj|root"],
    "feats": ["_", ".*Plur"],
    "feats.Case": ["Acc", "Dat", "Acc,Dat", ".*"],
    "feats.Number": ["Plur", "S.*"],
    "feats.Number[psor]": ["Plur"],
}


@dataclass
class Word:
    columns: dict
    head: int | None


def random_sentence(rng, length):
    order = list(range(length))
    rng.shuffle(order)
    words = {}
    for rank, index in enumerate(order):
        form = rng.choice(FORMS)
        columns = {"form": form, "lemma": form.lower(), "upos": rng.choice(TAGS)}
        columns |= {"feats": rng.choice(FEATS), "deprel": rng.choice(RELATIONS) if rank else "root"}
        words[index] = Word(columns, rng.choice(order[:rank]) if rank else None)
    return [words[index] for index in sorted(words)]


def sketch(sentence):
    return " ".join(
        "{form}/{lemma}/{upos}/{head}/{deprel}/{feats}".format(
            head=0 if word.head is None else word.head + 1, **word.columns
        )
        for word in sentence
    )


def strings_of(word, attribute):
    if attribute in word.columns:
        return [word.columns[attribute]]
    features = dict(pair.split("=") for pair in word.columns["feats"].split("|") if pair != "_")
    value = features.get(attribute.removeprefix("feats."))
    return value.split(",") if value else []


RELATIVES = {
    "head": lambda s, i: [] if s[i].head is None else [s[i].head],
    "child": lambda s, i: [j for j, word in enumerate(s) if word.head == i],
    "prev": lambda s, i: [i - 1] if i > 0 else [],
    "next": lambda s, i: [i + 1] if i + 1 < len(s) else [],
}


def random_value(rng):
    if rng.random() < 0.05:
        return "form!=lemma", lambda s, i: s[i].columns["form"] != s[i].columns["lemma"]
    attribute = rng.choice(list(VALUES))
    value, negated, any_case = rng.choice(VALUES[attribute]), rng.random() < 0.3, rng.random() < 0.3
    regex = re.compile(value, re.IGNORECASE if any_case else 0)
    text = f'{attribute}{"!=" if negated else "="}"{value}"{"%c" * any_case}'
    return text, lambda s, i: any(map(regex.fullmatch, strings_of(s[i], attribute))) != negated


def random_test(rng, depth):
    kind = (
        rng.choice(["value", "value", "not", "and", "or", "dot", "brackets"]) if depth else "value"
    )
    if kind == "value":
        return random_value(rng)
    if kind in ("dot", "brackets"):
        relation = rng.choice(list(RELATIVES))
        text, test = random_value(rng) if kind == "dot" else random_test(rng, depth - 1)
        text = f"{relation}.{text}" if kind == "dot" else f"{relation}[{text}]"
        return text, lambda s, i: any(test(s, j) for j in RELATIVES[relation](s, i))
    if kind == "not":
        text, test = random_test(rng, depth - 1)
        return f"!{text}", lambda s, i: not test(s, i)
    texts, tests = zip(
        *(random_test(rng, depth - 1) for _ in range(rng.randint(2, 3))), strict=True
    )
    sign, combine = (" & ", all) if kind == "and" else (" | ", any)
    return f"({sign.join(texts)})", lambda s, i: combine(test(s, i) for test in tests)


# A pattern's function takes a sentence and a start. It returns every way to match from there: the
# end, and the (name, index) pairs on the way, where the target's name is "@".


def random_token(rng, mark=""):
    text, test = (
        ("", lambda s, i: True) if rng.random() < 0.2 else random_test(rng, rng.randint(0, 3))
    )
    name = rng.choice(["", "", "", "x", "y"])

    def match(s, i):
        return {(i + 1, frozenset({(name, i), (mark, i)}))} if i < len(s) and test(s, i) else set()

    return f"{mark}{name}{':' * bool(name)}[{text}]", match


def chain(matchers):
    def match(s, i):
        ways = {(i, frozenset())}
        for matcher in matchers:
            ways = {(end, seen | more) for start, seen in ways for end, more in matcher(s, start)}
        return ways

    return match


def either(matchers):
    return lambda s, i: {way for matcher in matchers for way in matcher(s, i)}


def random_pattern(rng, depth, marked=False):
    kind = rng.choice(["token", "sequence", "sequence", "choice", "repeat"]) if depth else "token"
    if kind == "token":
        return random_token(rng, "@" * marked)
    if kind == "repeat" and not marked:
        text, matcher = random_pattern(rng, depth - 1)
        sign, least, most = rng.choice(
            [("?", 0, 1), ("{2}", 2, 2), ("{,2}", 0, 2), ("{1,3}", 1, 3)]
        )
        return f"({text}){sign}", either([chain([matcher] * n) for n in range(least, most + 1)])
    size = rng.randint(2, 3)
    target = rng.randrange(size)
    marks = [marked and (kind == "choice" or item == target) for item in range(size)]
    texts, matchers = zip(*(random_pattern(rng, depth - 1, mark) for mark in marks), strict=True)
    if kind == "choice":
        return f"({' | '.join(texts)})", either(matchers)
    return " ".join(texts), chain(matchers)


def random_query(rng):
    while True:
        text, matcher = random_pattern(rng, rng.randint(1, 3), marked=rng.random() < 0.6)
        if not matcher([], 0):
            return text, matcher


def naive_matches(sentences, matchers):
    """For each target's position, the named positions of each match that has it."""
    found, offset = {}, 0
    for sentence in sentences:
        for start in range(len(sentence)):
            for end, seen in either(matchers)(sentence, start):
                target = offset + dict(seen).get("@", end - 1)
                found.setdefault(target, []).append({(name, offset + i) for name, i in seen})
        offset += len(sentence)
    return found


@pytest.fixture(scope="module")
def sentences():
    rng = random.Random(0)
    return [random_sentence(rng, rng.choice([1, 2, 3, 5, 8, 12])) for _ in range(40)]


@pytest.fixture(scope="module")
def corpus(sentences, corpus_of):
    return corpus_of("\n".join(map(sketch, sentences)))


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_a_naive_matcher(seed, sentences, corpus, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(find_module, "CHUNK_TOKENS", [1_000, 50][seed % 2])
    monkeypatch.setattr(find_module, "COMPILE_FROM_TOKENS", 0 if seed & 2 else 1_000)
    productive = 0
    for _ in range(25):
        labels = {label: [random_query(rng) for _ in range(rng.randint(1, 2))] for label in "ba"}
        texts = {label: [text for text, _ in queries] for label, queries in labels.items()}
        uses = find(corpus, texts, workers=1 + seed // 4)

        expected = {
            (position, code): ways
            for code, queries in enumerate(labels.values())
            for position, ways in naive_matches(sentences, [m for _, m in queries]).items()
        }
        found = list(zip(uses.positions.tolist(), uses.label_codes.tolist(), strict=True))
        assert found == sorted(expected), texts
        for row, key in enumerate(found):
            captured = {(name, at[row]) for name, at in uses.captures.items() if at[row] >= 0}
            names = {name for name, _ in captured}
            assert any(
                captured <= way and names == {name for name, _ in way} - {"", "@"}
                for way in expected[key]
            ), texts
        productive += bool(found)
    assert productive > 20


@pytest.mark.parametrize("tokens", [100, 5_000, 100_000])
def test_the_kernels_agree_with_numpy_on_long_chunks(corpus_of, tokens):
    rng = random.Random(1)
    sentences = [random_sentence(rng, rng.choice([1, 5, 150])) for _ in range(150)]
    corpus = corpus_of("\n".join(map(sketch, sentences)))
    numbers = np.random.default_rng(0)
    table = numbers.integers(1 << 32, size=len(corpus.type_counts), dtype=np.uint32)

    def steps(chunk):
        rows = chunk.look_up(table, corpus.types, 32)
        rows += [chunk.with_head(~rows[0]), chunk.with_child(~rows[1]), ~chunk.nothing]
        rows += [chunk.with_neighbour(rows[2], offset) for offset in (-65, -64, -1, 2, 64, 70)]
        return [chunk.members(bits).tolist() for bits in rows]

    for run in corpus.chunks(tokens):
        assert steps(CompiledChunk(corpus, *run)) == steps(Chunk(corpus, *run))
