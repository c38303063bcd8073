"""What a study returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False)
class Study:
    """A paper's experiments, run on the user's data.

    tables: each table by name.
    results: the headline numbers, how many words each filter left, and the provenance.
    """

    name: str
    tables: dict[str, pd.DataFrame]
    results: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Study of {self.name}: {', '.join(self.tables)}>"
