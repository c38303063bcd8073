"""Matrix Market files, with their labels in .rows and .cols files beside them."""

import logging
from pathlib import Path
from typing import IO

from scipy.io import mmread, mmwrite
from scipy.sparse import coo_array, csr_array
from xopen import xopen

from dsm.space.formats.labels import foreign_space, label_file, numbered, read_labels, reading
from dsm.space.space import Space

log = logging.getLogger(__name__)


def read_matrix_market(path: Path) -> Space:
    with reading(path, "Matrix Market"), xopen(path, "rb", threads=0) as file:
        matrix = csr_array(mmread(file))
    if (keys := read_labels(path, ".rows")) is None:
        log.warning("There is no %s, so the keys are numbers.", label_file(path, ".rows"))
        keys = numbered(matrix.shape[0])
    return foreign_space(keys, matrix, read_labels(path, ".cols"), path.name)


def write_matrix_market(space: Space, file: IO[bytes]) -> None:
    """Real, general coordinates in the order of the rows: the one kind that gensim reads."""
    mmwrite(file, coo_array(space.matrix), field="real", symmetry="general")
