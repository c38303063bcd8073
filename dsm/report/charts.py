"""The figures of each study, as Altair charts."""

from dsm.report import coercion, flexibility, noun2verb
from dsm.report.style import Figure, for_print
from dsm.studies.study import Study

_FIGURES = {
    "coercion": coercion.figures,
    "flexibility": flexibility.figures,
    "noun2verb": noun2verb.figures,
}


def figures(study: Study) -> dict[str, Figure]:
    """Each figure of a study, by name."""
    return {name: for_print(chart) for name, chart in _FIGURES[study.name](study).items()}
