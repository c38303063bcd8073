"""Lemma merging: lemmas that share a form are one word, as French *voyage* and *voyager* are.

Every token links its form with its lemma, both in lower case. A cluster is all that links join:
the sets that union-find gives, found here as the components of a graph.
"""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dsm.arrays import IntArray
from dsm.corpus.corpus import Column, Corpus


def count_links(corpus: Corpus, positions: IntArray) -> pd.DataFrame:
    """Each `form` and `lemma` that the tokens at `positions` have together, with its `count`."""
    counts = np.bincount(corpus.types[positions])
    types = np.flatnonzero(counts)
    forms = [form.lower() for form in corpus.lexicon("form")[types]]
    links = pd.DataFrame({"form": forms, "lemma": corpus.words[types]}, dtype=str)
    return links.assign(count=counts[types]).groupby(["form", "lemma"], as_index=False).sum()


def merge_lemmas(links: pd.DataFrame, forbid: Collection[str] = ()) -> pd.DataFrame:
    """The links, each with its `cluster`, which is named after its most frequent lemma.

    A form in `forbid` joins nothing: each of its tokens stays with its own lemma.

    >>> pairs = {"form": ["avions", "avions"], "lemma": ["avion", "avoir"], "count": [2, 9]}
    >>> merge_lemmas(pd.DataFrame(pairs))["cluster"].tolist()
    ['avoir', 'avoir']
    >>> merge_lemmas(pd.DataFrame(pairs), forbid=["avions"])["cluster"].tolist()
    ['avion', 'avoir']
    """
    nodes = Column.of([*links["form"].tolist(), *links["lemma"].tolist()])
    forms, lemmas = nodes.codes.reshape(2, -1)
    allowed, size = ~links["form"].isin(forbid).to_numpy(), len(nodes.values)
    graph = coo_array((np.ones(allowed.sum()), (forms[allowed], lemmas[allowed])), (size, size))
    component = connected_components(graph, directed=False)[1][lemmas]
    ranked = _by_frequency(links.assign(component=component))
    return links.assign(cluster=ranked.groupby("component")["lemma"].transform("first"))


def merged_words(corpus: Corpus, merges: pd.DataFrame) -> Column:
    """For each type of any corpus, the cluster of its lemma, or else of its form, or its lemma."""
    # Later entries win: a lemma over a form, and a forbidden form's most frequent reading.
    merges = merges.sort_values("count", kind="stable")
    clusters = merges["cluster"].tolist()
    cluster_of = dict(zip(merges["form"].tolist(), clusters, strict=True))
    cluster_of |= zip(merges["lemma"].tolist(), clusters, strict=True)

    words, forms = corpus.words, corpus.lexicon("form").lowered()
    return rename_types((words, cluster_of.get), (forms, cluster_of.get), (words, str))


def rename_types(*choices: tuple[Column, Callable[[str], str | None]]) -> Column:
    """For each type, the first name that a function has for its value in a column, or else ""."""
    numbers, codes = {"": 0}, np.zeros(len(choices[0][0].codes), dtype=np.int32)
    for column, name_of in choices:
        names = [numbers.setdefault(name_of(value) or "", len(numbers)) for value in column.values]
        codes = np.where(codes, codes, np.array(names, dtype=np.int32)[column.codes])
    return Column(codes, list(numbers))


def largest_clusters(merges: pd.DataFrame) -> pd.DataFrame:
    """The clusters of several lemmas, largest first, with the forms that hold each together.

    >>> pairs = {"form": ["avions", "avions"], "lemma": ["avion", "avoir"], "count": [2, 9]}
    >>> largest_clusters(merge_lemmas(pd.DataFrame(pairs))).to_numpy().tolist()
    [['avoir', 2, 11, 'avoir avion', 'avions (avoir, avion)']]
    """
    merged = merges[merges.groupby("cluster")["lemma"].transform("nunique") > 1]
    members: dict[str, list[tuple[str, str, int]]] = {}
    for cluster, *link in _by_frequency(merged)[["cluster", "form", "lemma", "count"]].to_numpy():
        members.setdefault(cluster, []).append(tuple(link))
    rows = [(cluster, *_describe(links)) for cluster, links in members.items()]
    table = pd.DataFrame(rows, columns=["cluster", "size", "tokens", "lemmas", "links"])
    return table.sort_values(["size", "tokens"], ascending=False, kind="stable", ignore_index=True)


def _describe(links: list[tuple[str, str, int]]) -> tuple[int, int, str, str]:
    lemmas = dict.fromkeys(lemma for _, lemma, _ in links)
    readings: dict[str, dict[str, None]] = {}
    for form, lemma, _ in links:
        # A form that is spelled like a lemma links with it, even if it is never a use of it.
        readings.setdefault(form, {form: None} if form in lemmas else {})[lemma] = None
    shared = [f"{form} ({', '.join(of)})" for form, of in readings.items() if len(of) > 1]
    return len(lemmas), sum(count for *_, count in links), " ".join(lemmas), "; ".join(shared)


def _by_frequency(links: pd.DataFrame) -> pd.DataFrame:
    """The links of frequent lemmas first. Ties go by spelling, so no file order matters."""
    totals = links.assign(total=links.groupby("lemma")["count"].transform("sum"))
    return totals.sort_values(["total", "lemma", "form"], ascending=[False, True, True])
