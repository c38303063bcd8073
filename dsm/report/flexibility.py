"""The figures of the flexibility study."""

import altair as alt
import pandas as pd

from dsm.report.style import PALETTE, Figure
from dsm.studies.study import Study


def figures(study: Study) -> dict[str, Figure]:
    """Figure 1 if there were ratings to agree with, and Figure 2 if there were uses to plot."""
    charts: dict[str, Figure] = {}
    if "probe" in study.tables and len(probe := study.tables["probe"].dropna(subset="spearman")):
        charts["figure1"] = _agreement(probe)
    if len(study.tables.get("scatter", ())):
        charts["figure2"] = _scatter(study.tables["scatter"])
    return charts


def _agreement(probe: pd.DataFrame) -> Figure:
    """A line for each encoder with layers, and a dashed level for each without."""
    probe = probe[["layer", "spearman"]].astype(float).assign(name=_names(probe, "encoder"))
    layered, last = probe["layer"].notna(), int(probe["layer"].fillna(1).max())
    names = alt.Scale(domain=probe["name"].unique().tolist(), range=PALETTE)
    layer = alt.X("layer:Q", title="Layer").axis(tickCount=min(last, 12), format="d")
    shared = (
        alt.Y("spearman:Q", title="Spearman’s ρ with the ratings"),
        alt.Color("name:N", title=None, scale=names).legend(orient="bottom", columns=1),
    )
    lines = alt.Chart(probe[layered]).mark_line(point=True).encode(layer, *shared)
    levels = alt.Chart(probe[~layered]).mark_rule(strokeDash=[6, 4], size=2).encode(*shared)
    charts = [chart for chart in (lines, levels) if len(chart.data)]
    return alt.LayerChart(layer=charts, width=440, height=330)


def _scatter(points: pd.DataFrame) -> Figure:
    """A panel for each word under each encoder. Their axes have nothing in common."""
    points = points.assign(panel=_names(points, "word"))
    classes = points["class"].unique().tolist()
    dots = alt.Chart(points[["panel", "class", "pc1", "pc2", "sentence"]], width=280, height=280)
    dots = dots.mark_point(filled=True, opacity=0.7, size=36).encode(
        alt.X("pc1:Q", title="First principal component"),
        alt.Y("pc2:Q", title="Second principal component"),
        alt.Color("class:N", title=None, scale=alt.Scale(domain=classes, range=PALETTE)),
        alt.Shape("class:N", title=None, scale=alt.Scale(domain=classes)),
        tooltip="sentence:N",
    )
    panels = alt.Facet("panel:N", title=None, sort=points["panel"].unique().tolist())
    return dots.facet(panels, columns=2).resolve_scale(x="independent", y="independent")


def _names(table: pd.DataFrame, column: str) -> pd.Series:
    """Each row's value of the column, with its encoder and language if the rows differ in those."""
    others = [key for key in ("encoder", "language") if key != column and table[key].nunique() > 1]
    return table[[column, *others]].agg(", ".join, axis="columns")
