"""The figures of the Noun2Verb study."""

import altair as alt
import pandas as pd

from dsm.report.style import BLUE, PALETTE, VERMILION, Figure
from dsm.studies.study import Study

# As in the paper. The other ablations would lie on top of these, and are in the tables.
_PLOTTED = ["Noun2Verb", "paper", "paper, no z", "tuned BERT", "frequency", "random"]


def figures(study: Study) -> dict[str, Figure]:
    """Figures 3 and 4, and Figure 5 if there were people's votes."""
    curves, measures = study.tables["curves"], study.tables["measures"]
    divergences = measures[measures["task"] == "model from votes"]
    drawn = {
        "figure3": (_curves, curves[(curves["data"] == "main") & curves["model"].isin(_PLOTTED)]),
        "figure4": (_posteriors, study.tables["posterior"]),
        "figure5": (_divergences, divergences),
    }
    return {name: draw(table) for name, (draw, table) in drawn.items() if len(table)}


def _curves(curves: pd.DataFrame) -> Figure:
    models = [model for model in _PLOTTED if model in set(curves["model"])]
    lines = alt.Chart(curves, width=320, height=300).mark_line(strokeWidth=2)
    lines = lines.encode(
        alt.X("k:Q", title="Guesses (k)").scale(type="log", nice=False),
        alt.Y("share:Q", title="Share with a right answer in the top k"),
        alt.Color("model:N", title=None, scale=alt.Scale(domain=models, range=PALETTE)),
        tooltip=["model:N", "k:Q", "share:Q"],
    )
    panels = alt.Column("task:N", title=None, sort=["inference", "generation"])
    return lines.facet(column=panels).resolve_scale(x="independent")


def _posteriors(posterior: pd.DataFrame) -> Figure:
    """A panel for each model, with its verbs in its own order."""
    kinds = ["chosen by people", "other"]
    posterior = posterior.assign(
        label=posterior["verb"] + " (" + posterior["rank"].astype(str) + ")",
        kind=posterior["human"].map({True: kinds[0], False: kinds[1]}),
    )
    colours = alt.Scale(domain=kinds, range=[VERMILION, BLUE])
    bars = alt.Chart(posterior, width=180, height=380).mark_bar()
    bars = bars.encode(
        alt.X("probability:Q", title="Probability"),
        alt.Y("label:N", title=None, sort=alt.EncodingSortField("rank")),
        alt.Color("kind:N", title=None, scale=colours).legend(orient="bottom"),
    )
    order = posterior["model"].unique().tolist()
    panels = alt.Column("model:N", title="“porch the newspaper”: verb (rank)", sort=order)
    return bars.facet(column=panels).resolve_scale(y="independent")


def _divergences(divergences: pd.DataFrame) -> Figure:
    title = "KL(model ‖ votes) in nats, with 95% interval"
    rows = alt.Chart(divergences[["model", "value", "low", "high"]])
    rows = rows.encode(alt.Y("model:N", title=None, sort=None))
    bars = rows.mark_bar(color=BLUE).encode(alt.X("value:Q", title=title))
    whiskers = rows.mark_rule(size=2).encode(alt.X("low:Q", title=title), alt.X2("high:Q"))
    return (bars + whiskers).properties(width=400, height=alt.Step(30))
