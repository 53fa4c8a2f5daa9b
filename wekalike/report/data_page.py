"""The page that describes a data set."""

from __future__ import annotations

from functools import partial

from wekalike.data.instances import Instances
from wekalike.report import data_profile
from wekalike.report.layout import EmbeddedPicture, Page, Section, picture
from wekalike.report.pages import check_page
from wekalike.report.plots import boundary_plot, data_plots
from wekalike.report.tables import TextTable
from wekalike.runtime.files import FilePath

_MOST_HISTOGRAMS, _MOST_LISTED = 60, 500
_FACTS = ["Missing", "Distinct", "Minimum", "Maximum", "Mean", "Deviation"]
_FIRST_ROWS, _FIRST_COLUMNS = 10, 60


def write_data_page(path: FilePath, data: Instances) -> None:
    """Write the checks on ``data``, its attributes with their histograms by class, and a scatter plot.

    The page is one HTML file at ``path``.
    """
    check_page(path)
    width, target = data.numAttributes(), data.classIndex()
    inputs = [column for column in data.header.inputs().tolist() if data_profile.can_draw(data, column)]
    groups = data_profile.class_groups(data)

    def histogram(column: int, size: tuple[float, float]) -> EmbeddedPicture:
        bars = data_profile.histogram(data, column, groups)
        return picture(
            partial(data_plots.draw_histogram, data, column, bars, with_legend=column == target), *size
        )

    overview = []
    if target >= 0 and data_profile.can_draw(data, target):
        overview.append(histogram(target, (3.4, 2.6)))
    if pair := usual_pair(data):
        overview.append(picture(partial(data_plots.plot_scatter, data, pair[0], pair[1]), 3.4, 2.6))
    shown = inputs[:_MOST_HISTOGRAMS]
    of_all = f": the first {len(shown)} of {len(inputs):,}" * (len(shown) < len(inputs))
    rows = data_profile.rows_table(
        data, range(min(len(data), _FIRST_ROWS)), range(min(width, _FIRST_COLUMNS))
    )
    Page(
        title=data.relationName(),
        subtitle=f"The class is {data.classAttribute().name()!r}." if target >= 0 else "There is no class.",
        cautions=data_profile.data_concerns(data),
        sections=[
            Section("The class", overview),
            Section(
                f"Histograms, in the colours of the class{of_all}",
                [histogram(at, (2.3, 1.5)) for at in shown],
            ),
            Section("Figures", tables=[_attribute_table(data), rows._replace(title="The first rows")]),
        ],
        figures={"Rows": f"{len(data):,}", "Attributes": f"{width:,}"},
    ).write(path)


def usual_pair(data: Instances) -> list[int]:
    """Return the two attributes whose scatter plot shows the class best, or none if there are too few."""
    rows, target = data_profile.sample_rows(data, data_plots.MOST_DOTS), data.classIndex()
    has_labels = target >= 0 and data.classAttribute().isNominal()
    best = boundary_plot.most_separating_columns(rows) if has_labels else []
    others = [
        *data.header.inputs("numeric")[:2].tolist(),
        *data.header.inputs("nominal", "date")[:2].tolist(),
    ]
    if target >= 0 and data_profile.can_draw(data, target):
        others.insert(len(others) if has_labels else 1, target)
    pair = list(dict.fromkeys([*best, *others]))[:2]
    return pair if len(pair) == 2 else []


def _attribute_table(data: Instances) -> TextTable:
    rows = []
    for column in range(min(data.numAttributes(), _MOST_LISTED)):
        attribute, facts = data.attribute(column), data_profile.attribute_facts(data, column)
        role = "class" if column == data.classIndex() else attribute.role
        rows.append([attribute.name(), attribute.kind, role, *(facts.get(name, "") for name in _FACTS)])
    notes = [f"These are the first {len(rows)} of {data.numAttributes():,}."] * (
        len(rows) < data.numAttributes()
    )
    return TextTable("Attributes", ["Attribute", "Type", "Role", *_FACTS], rows, notes, text_columns=3)
