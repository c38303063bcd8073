"""The folder that a study writes."""

import math
from typing import Any

import altair as alt

from dsm.report.charts import figures
from dsm.storage import PathName, write_json, write_manifest, writing
from dsm.studies.study import Study
from dsm.tables import write_table


def save_study(study: Study, path: PathName, *, force: bool = False) -> None:
    """Write each table as CSV, each figure as SVG, PDF and PNG, and `results.json`."""
    with writing(path, "study", force=force) as draft:
        for name, table in study.tables.items():
            write_table(table, draft.output / f"{name}.csv")
        with alt.data_transformers.disable_max_rows():
            for name, chart in figures(study).items():
                for suffix, scale in [("svg", 1), ("pdf", 1), ("png", 3)]:
                    chart.save(draft.output / f"{name}.{suffix}", scale_factor=scale)
        write_json(draft.output / "results.json", _without_nan(study.results), indent=1)
        write_manifest(draft.output, "study", {"study": study.name})


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so what could not be computed is null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
