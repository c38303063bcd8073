"""The figures of each study, as Altair charts."""

from collections.abc import Callable

import altair as alt
import pandas as pd

from dsm.studies.study import Study

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION = "#0072B2", "#D55E00"


def figures(study: Study) -> dict[str, alt.LayerChart]:
    """Each figure of a study, by name."""
    return {name: _for_print(chart) for name, chart in _FIGURES[study.name](study).items()}


def _for_print(chart: alt.LayerChart) -> alt.LayerChart:
    sized = chart.properties(width=440, height=440).configure_view(stroke=None)
    return sized.configure_axis(labelFontSize=12, titleFontSize=13, gridColor="#eeeeee")


def _coercion_figures(study: Study) -> dict[str, alt.LayerChart]:
    points = study.tables["mass-count"][["word", "similarity_mass", "similarity_count"]]
    fit = study.results["figure1"]
    ends = pd.DataFrame({"similarity_mass": points["similarity_mass"].agg(["min", "max"])})
    ends["similarity_count"] = fit["intercept"] + fit["slope"] * ends["similarity_mass"]
    axes = (
        alt.X("similarity_mass:Q", title="Cosine of the mass usage with the core noun"),
        alt.Y("similarity_count:Q", title="Cosine of the count usage with the core noun"),
    )
    dots = alt.Chart(points).mark_circle(color=BLUE, opacity=0.4, size=16)
    line = alt.Chart(ends.dropna()).mark_line(color=VERMILION, strokeWidth=2)
    return {"figure1": dots.encode(*axes, tooltip="word:N") + line.encode(*axes)}


_FIGURES: dict[str, Callable[[Study], dict[str, alt.LayerChart]]] = {"coercion": _coercion_figures}
