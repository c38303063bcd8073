from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import csr_array

from dsm.space.panel import WIDTH, new_panel
from dsm.space.tiles import TILE, multiply_panel, tile


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1, 1), (TILE, TILE + 1), (3 * TILE + 5, 2 * TILE - 1)])
def test_products_with_the_matrix_and_its_transpose_equal_scipys(shape, dtype):
    rng = np.random.default_rng(0)
    # Skewed like word frequencies, for runs of every length. Columns are unsorted and repeat.
    rows, columns = ((side * rng.random(30_000) ** 6).astype(np.int32) for side in shape)
    indptr = np.searchsorted(np.sort(rows), np.arange(shape[0] + 1)).astype(np.int32)
    values = rng.integers(1, 5, len(rows)).astype(np.float32)
    matrix = csr_array((values, columns, indptr), shape=shape)

    with ThreadPoolExecutor(2) as pool:
        for tiles, expected in zip(tile(matrix, 0.5, pool), [matrix, matrix.T], strict=True):
            panel = new_panel(expected.shape[1], dtype)
            panel[:] = rng.integers(-3, 4, (len(panel), WIDTH))
            result = multiply_panel(tiles, panel, pool)
            np.testing.assert_array_equal(result, 0.5 * (expected @ panel))
