"""The largest eigenpairs of a positive semi-definite operator, by block Lanczos.

Vectors are rows here, the layout in which BLAS multiplies thin blocks fastest. Long products are
cut at fixed places and shared out to a pool, with BLAS itself on one thread, so that rounding
does not depend on the number of workers.
"""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np
from scipy.linalg import eigh

from dsm.arrays import FloatArray
from dsm.errors import DsmError
from dsm.progress import task

# A pair (θ, v) has converged when ‖Gv − θv‖ ≤ TOLERANCE · θ. The error in θ is nearer to the
# square of this. On PPMI matrices a tighter bound no longer brings the neighbours closer to exact.
TOLERANCE = 5e-3
# Eigenvalues below this share of the largest are lost in the rounding of each precision.
RESOLUTION = {np.dtype(np.float32): 1e-4, np.dtype(np.float64): 1e-12}

_CHUNK = 4096
_MOST_CHECKS = 500


def capacity(count: int, width: int) -> int:
    """The most vectors that are held to find `count` pairs with blocks of `width`."""
    return 4 * count + 12 * width


def largest_eigenpairs(
    operator: Callable[[FloatArray], FloatArray], start: FloatArray, count: int, pool: Executor
) -> tuple[FloatArray, FloatArray]:
    """`count` eigenvalues, descending, and their vectors as rows.

    `start` is a random block, which sets the width and the precision. An eigenvalue is sure to be
    found as often as it occurs only up to that width. Its rows must be longer than `capacity`.
    """
    width, length = start.shape
    room = capacity(count, width)
    basis = np.empty((room, length), dtype=start.dtype)
    projected = np.zeros((room, room), dtype=start.dtype)  # the lower half of basis · G · basisᵀ
    basis[:width] = start
    _orthonormalise(basis[:width], basis[:0], pool)
    size = coupled = checks = 0
    unreported = room
    next_check = 2 * count + 4 * width

    with task("Reducing dimensions", room) as advance:
        while checks < _MOST_CHECKS:
            newest, size = slice(size, size + width), size + width
            block = basis[size : size + width]
            block[:] = operator(basis[newest])
            # In exact arithmetic only the last two blocks overlap with the new one. With them
            # gone, what remains is small, and one pass over the whole basis removes it.
            projected[newest, coupled:size] = _remove(block, basis[coupled:size], pool)
            overlap, remainder = _orthonormalise(block, basis[:size], pool)
            projected[newest, :size] += overlap
            coupled = newest.start
            advance(min(width, unreported))
            unreported = max(unreported - width, 0)
            full = size + 2 * width > room
            if size < next_check and not full:
                continue

            checks += 1
            values, vectors = eigh(projected[:size, :size], driver="evd", check_finite=False)
            values, vectors = values[::-1], np.ascontiguousarray(vectors.T[::-1])
            residuals = np.linalg.norm(vectors[:count, newest] @ remainder, axis=1)
            allowed = TOLERANCE * np.maximum(values[:count], RESOLUTION[start.dtype] * values[0])
            pending = int(np.count_nonzero(residuals > allowed))
            if not pending:
                advance(unreported)
                return values[:count], _combine(vectors[:count], basis[:size], pool)
            if full:
                # A thick restart: the best approximations so far become the basis.
                kept = 2 * count + 2 * width
                basis[:kept] = _combine(vectors[:kept], basis[:size], pool)
                basis[kept : kept + width] = block
                projected[:] = 0
                np.fill_diagonal(projected[:kept, :kept], values[:kept])
                size, coupled = kept, 0
            # A check costs several steps, and a pair takes about four more vectors to converge.
            next_check = size + 4 * pending
    raise DsmError("the SVD did not converge. Try another seed or another number of dimensions.")


def _orthonormalise(
    block: FloatArray, basis: FloatArray, pool: Executor
) -> tuple[FloatArray, FloatArray]:
    """Make `block` orthonormal, and orthogonal to `basis`, in place.

    Returns `overlap` and `remainder`, with old block = overlap · basis + remainder · new block.
    """
    precision = np.finfo(block.dtype)
    overlap, remainder = np.zeros((len(block), len(basis))), np.eye(len(block))
    noise = np.random.default_rng(len(basis))
    while True:
        removed = _remove(block, basis, pool)
        squares, axes = np.linalg.eigh(_inner(block, block, pool))
        magnitude = squares[-1] + np.square(removed).sum(axis=1).max()
        lengths = np.sqrt(np.maximum(squares, max(precision.eps * magnitude, precision.tiny)))
        _combine((axes / lengths).T, block, pool, out=block)
        overlap += remainder @ removed
        remainder = remainder @ (axes * lengths)
        # Stretching a short direction stretches its rounding errors, and calls for another pass.
        if squares[0] > 0.01 * magnitude:
            return overlap, remainder
        if squares[0] <= 100 * precision.eps * magnitude:
            # Some directions are exhausted. Noise no larger than rounding grows into new ones.
            amplitude = precision.eps / np.sqrt(block.shape[1])
            block += amplitude * noise.standard_normal(block.shape, dtype=np.float32)


def _chunks(vectors: FloatArray) -> list[slice]:
    return [slice(start, start + _CHUNK) for start in range(0, vectors.shape[1], _CHUNK)]


def _inner(left: FloatArray, right: FloatArray, pool: Executor) -> FloatArray:
    """`left @ right.T`, with the chunks summed in float64."""
    parts = pool.map(lambda chunk: left[:, chunk] @ right[:, chunk].T, _chunks(left))
    return sum(parts, np.zeros((len(left), len(right))))


def _remove(block: FloatArray, basis: FloatArray, pool: Executor) -> FloatArray:
    """Subtract from `block` its projection on `basis`, and return the coefficients."""
    overlap = _inner(block, basis, pool)
    weights = overlap.astype(block.dtype)

    def subtract(chunk: slice) -> None:
        block[:, chunk] -= weights @ basis[:, chunk]

    list(pool.map(subtract, _chunks(block)))
    return overlap


def _combine(
    weights: FloatArray, vectors: FloatArray, pool: Executor, *, out: FloatArray | None = None
) -> FloatArray:
    """`weights @ vectors`."""
    weights = weights.astype(vectors.dtype)
    result = np.empty((len(weights), vectors.shape[1]), vectors.dtype) if out is None else out

    def fill(chunk: slice) -> None:
        result[:, chunk] = weights @ vectors[:, chunk]

    list(pool.map(fill, _chunks(vectors)))
    return result
