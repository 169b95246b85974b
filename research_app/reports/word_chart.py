"""A series as a chart that Word draws itself. python-docx has no charts, so this adds the part."""

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import parse_xml
from docx.shared import Inches, Pt
from docx.text.paragraph import Paragraph

from research_app.reports.chart import COLOURS, is_trend
from research_app.reports.templates import TEMPLATES
from research_core.answer.parts import Series

PALETTE = ("3274C2", "DD8A1F", "23997F", "BD68A3", "CC5433", "7D8796")  # as in page.css
WIDTH, TALLEST = Inches(6), Inches(8)
_FRAME = f"""<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline>
<wp:extent cx="{WIDTH}" cy="{{height}}"/><wp:docPr id="{{number}}" name="Chart {{number}}"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
<c:chart r:id="{{relation}}"/></a:graphicData></a:graphic></wp:inline></w:drawing>"""


def add_chart(paragraph: Paragraph, series: Series, description: str) -> None:
    package = paragraph.part.package
    name = package.next_partname("/word/charts/chart%d.xml")
    part = Part(name, CONTENT_TYPE.DML_CHART, _chart_xml(series).encode(), package)
    height = Inches(3) if is_trend(series) else min(Pt(50 + 20 * len(series.figures)), TALLEST)
    relation = paragraph.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
    frame = parse_xml(_FRAME.format(height=height, number=name.idx, relation=relation))
    next(frame.iter(qn("wp:docPr"))).set("descr", description)
    paragraph.add_run()._r.append(frame)


def _chart_xml(series: Series) -> str:
    names, periods, figures = series.names, series.periods, series.figures
    is_ranking = len(periods) == 1 or len(names) > COLOURS
    if is_ranking:
        plots = {period: [figures.get((name, period)) for name in names] for period in periods}
    else:
        plots = {name: [figures.get((name, period)) for period in periods] for name in names}
    return TEMPLATES.get_template("chart.xml").render(
        plots=plots,
        categories=names if is_ranking else periods,
        as_lines=is_trend(series),
        from_zero=not is_trend(series) and all(figure.value >= 0 for figure in figures.values()),
        colours=PALETTE,
    )
