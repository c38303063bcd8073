import numpy as np
import pytest
from scipy.sparse import csr_array


@pytest.fixture(params=[np.asarray, csr_array], ids=["dense", "sparse"])
def store(request):
    """Each way in which a space can hold its matrix."""
    return request.param
