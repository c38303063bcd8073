import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from dsm.errors import DsmError
from dsm.space import product
from dsm.space.product import multiply


def operands(rows, columns, width, density=0.1):
    rng = np.random.default_rng(0)
    sparse = random_array((rows, columns), density=density, dtype=np.float32, random_state=rng)
    return sparse.tocsr(), rng.standard_normal((columns, width), dtype=np.float32)


@pytest.mark.parametrize("width", [0, 1, 31, 32, 33, 300])
@pytest.mark.parametrize(("rows", "density"), [(0, 0.1), (1, 0.1), (9, 0), (200, 0.02), (90, 1)])
def test_equals_the_dense_product(rows, density, width):
    sparse, dense = operands(rows, 70, width, density)
    result = multiply(sparse, dense)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, sparse.toarray().astype(float) @ dense, atol=1e-5)


def test_a_row_depends_on_neither_its_company_nor_the_workers(monkeypatch):
    sparse, dense = operands(300, 200, 70)
    whole = multiply(sparse, dense, workers=1)
    np.testing.assert_array_equal(multiply(sparse[[17]], dense), whole[[17]])
    monkeypatch.setattr(product, "_ENTRIES_PER_JOB", 100)
    np.testing.assert_array_equal(multiply(sparse, dense, workers=3), whole)


def test_takes_read_only_memory_maps_and_wide_indices(tmp_path):
    sparse, dense = operands(50, 40, 35)
    arrays = {
        "data": sparse.data,
        "indices": sparse.indices.astype(np.int64),
        "indptr": sparse.indptr.astype(np.int64),
        "dense": np.asfortranarray(dense),
    }
    for name, array in arrays.items():
        np.save(tmp_path / f"{name}.npy", array)
    *csr, mapped = (np.load(tmp_path / f"{name}.npy", mmap_mode="r") for name in arrays)
    result = multiply(csr_array(tuple(csr), shape=sparse.shape), mapped)
    np.testing.assert_array_equal(result, multiply(sparse, dense))


def test_takes_integer_counts():
    assert multiply(csr_array([[2, 0, 3]]), np.array([[1.0], [5.0], [0.5]])) == [[3.5]]


def test_refuses_shapes_that_do_not_fit():
    sparse, dense = operands(5, 6, 3)
    with pytest.raises(DsmError, match="shape"):
        multiply(sparse, dense[:5])
