from contextlib import contextmanager

import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array, diags_array, random_array
from scipy.sparse.linalg import svds

from dsm import progress
from dsm.errors import DsmError
from dsm.space import lanczos
from dsm.space.svd import truncated_svd


def sparse(values):
    return csr_array(values, dtype=np.float32)


def noise(rows, columns, density=0.05, seed=0):
    return sparse(random_array((rows, columns), density=density, random_state=seed))


def counts(rows, columns):
    """Co-occurrences of words with Zipfian frequencies and a few topics."""
    rng = np.random.default_rng(0)
    topics = rng.gamma(0.3, size=(rows, 40)) @ rng.gamma(0.3, size=(40, columns))
    frequencies = np.outer(1 / np.arange(1, rows + 1), 1 / np.arange(1, columns + 1))
    return sparse(rng.poisson(1e4 * topics * frequencies))


def with_spectrum(values, rows, columns):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(n, len(values))))[0] for n in (rows, columns))
    return sparse(left * values @ right.T)


def check(matrix, dim, *, expected=None, rtol=1e-3):
    """Compare with LAPACK in a way that leaves the basis of a repeated value free."""
    svd = truncated_svd(matrix, dim)
    exact = matrix.astype(float)
    if expected is None:
        expected = np.linalg.svd(exact.toarray(), compute_uv=False)
        expected = expected[expected > 1e-6 * expected[0]][:dim]
    assert svd.singular_values.dtype == svd.basis.dtype == np.float32
    assert svd.basis.shape == (matrix.shape[1], len(expected))
    assert svd.basis.flags.c_contiguous
    assert np.all(np.diff(svd.singular_values) <= 0)
    assert np.all(svd.basis.max(axis=0) >= -svd.basis.min(axis=0))
    np.testing.assert_allclose(svd.singular_values, expected, rtol=rtol)
    np.testing.assert_allclose(svd.basis.T @ svd.basis, np.eye(len(expected)), atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(exact @ svd.basis, axis=0), expected, rtol=rtol)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (40, 30), (5000, 3), (3, 5000)])
@pytest.mark.parametrize("dim", [2, 100])
def test_small_and_thin_matrices_are_exact(shape, dim):
    check(noise(*shape, density=1), dim, rtol=1e-6)


@pytest.mark.parametrize("shape", [(900, 600), (600, 900)])
@pytest.mark.parametrize("dim", [1, 40])
def test_large_matrices_agree_with_lapack(shape, dim):
    check(noise(*shape), dim)


def test_neighbours_are_those_of_svds():
    matrix = counts(2500, 2200).log1p()

    def neighbours(basis):
        vectors = matrix[:500] @ basis
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.argsort(-vectors @ vectors.T, axis=1)[:, 1:11]

    ours = neighbours(truncated_svd(matrix, 50).basis)
    theirs = neighbours(svds(matrix, 50, random_state=0)[2].T)
    assert (ours[:, :, None] == theirs[:, None, :]).any(axis=2).mean() > 0.99


@pytest.mark.parametrize("shape", [(800, 700), (700, 800), (60, 50)])
@pytest.mark.parametrize("rank", [1, 5, 45])
def test_dimensions_are_cut_to_the_rank(shape, rank):
    check(with_spectrum(np.linspace(9, 1, rank), *shape), 60)


def test_a_nearly_empty_matrix_has_only_its_own_directions():
    check(sparse(diags_array(np.r_[3.0, 2.0, np.zeros(998)])), 10, expected=[3, 2])


@pytest.mark.parametrize("shape", [(0, 4), (4, 0), (3, 4), (900, 800)])
def test_a_zero_matrix_has_no_dimensions(shape):
    svd = truncated_svd(sparse(shape), 5)
    assert svd.singular_values.shape == (0,)
    assert svd.basis.shape == (shape[1], 0)


@pytest.mark.parametrize("shape", [(800, 700), (700, 800)])
def test_a_steep_spectrum_keeps_its_tail(shape):
    check(with_spectrum(np.logspace(0, -8, 100), *shape), 60)


def test_raw_counts_keep_their_tail():
    check(counts(900, 800), 80)


@pytest.mark.parametrize("copies", [5, 32, 33, 70, 2500])
def test_every_copy_of_a_repeated_value_is_found(copies):
    values = np.r_[5.0, np.full(copies, 3.0), 2 / np.arange(1, 2500) ** 0.3]
    check(sparse(diags_array(values)), 80, expected=values[:80])


def test_identical_blocks_on_the_diagonal():
    block = noise(30, 40, density=0.5)
    expected = np.linalg.svd(block.toarray(), compute_uv=False).repeat(50)[:60]
    check(sparse(block_diag([block] * 50)), 60, expected=expected)


def test_a_flat_spectrum_converges_through_restarts(monkeypatch):
    monkeypatch.setattr(lanczos, "TOLERANCE", 1e-5)
    values = np.linspace(2, 1, 3000)
    check(sparse(diags_array(values)), 10, expected=values[:10], rtol=1e-5)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_the_entries_does_not_matter(scale):
    check(noise(600, 500) * scale, 5)


def test_the_result_is_the_same_for_any_number_of_workers():
    matrix = noise(5000, 4500, density=0.001)
    one, three = (truncated_svd(matrix, 8, seed=4, workers=workers) for workers in (1, 3))
    np.testing.assert_array_equal(one.singular_values, three.singular_values)
    np.testing.assert_array_equal(one.basis, three.basis)


def test_progress_adds_up_to_its_total():
    amounts = []

    @contextmanager
    def display(description, total):
        yield amounts.append
        assert sum(amounts) == total

    token = progress.display.set(display)
    try:
        truncated_svd(noise(600, 500), 5)
    finally:
        progress.display.reset(token)
    assert len(amounts) > 2


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_refuses_entries_that_are_not_finite(value):
    with pytest.raises(DsmError, match="NaN or infinity"):
        truncated_svd(sparse([[1, value]]), 1)


def test_refuses_no_dimensions():
    with pytest.raises(DsmError, match="1 or more"):
        truncated_svd(sparse([[1]]), 0)
