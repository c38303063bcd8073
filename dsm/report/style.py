"""What every figure looks like."""

import altair as alt

Figure = alt.LayerChart | alt.FacetChart

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION = "#0072B2", "#D55E00"
PALETTE = [BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]


def for_print(chart: Figure) -> Figure:
    """The chart with a faint grid, and lettering that can be read on a page."""
    lettering = {"labelFontSize": 12, "titleFontSize": 13}
    return chart.configure(
        view={"stroke": None},
        axis={**lettering, "gridColor": "#eeeeee"},
        legend={**lettering, "labelLimit": 0},
        header={"labelFontSize": 13},
    )
