"""The figure of the coercion study."""

import altair as alt
import pandas as pd

from dsm.report.style import BLUE, VERMILION, Figure
from dsm.studies.study import Study


def figures(study: Study) -> dict[str, Figure]:
    """Figure 1: each usage's cosine with its noun, and the line through them."""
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
    chart = dots.encode(*axes, tooltip="word:N") + line.encode(*axes)
    return {"figure1": chart.properties(width=440, height=440)}
