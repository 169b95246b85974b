"""Equations, charts and diagrams, which Word and PowerPoint store alike, as text or HTML."""

from collections.abc import Iterable
from html import escape
from xml.etree.ElementTree import Element

from research_services.readers.equations import grouped
from research_services.readers.office.package import Package, child, number

# Each names its parts. A part of several characters is put in brackets.
_EQUATION_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
    "func": "{fName} {e}",
    "limLow": "{e}_{lim}",
}
_PARTS = ("e", "num", "den", "sup", "sub", "deg", "fName", "lim")


def equation(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    if element.tag == "del":
        return ""
    if element.tag == "d":
        left = child(element, "dPr/begChr").get("val", "(")
        right = child(element, "dPr/endChr").get("val", ")")
        return left + ", ".join(map(equation, element.findall("e"))) + right
    if element.tag in (*_EQUATION_FORMS, "nary"):
        parts = {name: grouped(equation(child(element, name))) for name in _PARTS}
        if element.tag in _EQUATION_FORMS:
            return _EQUATION_FORMS[element.tag].format_map(parts)
        bounds = (mark + parts[at] for mark, at in (("_", "sub"), ("^", "sup")) if parts[at])
        return f"{child(element, 'naryPr/chr').get('val', '∫')}{''.join(bounds)} {parts['e']}"
    return (" " if element.tag in ("m", "mr", "eqArr") else "").join(map(equation, element))


def graphic(package: Package, part: str, frame: Element) -> str:
    """The figures behind a chart, or the words of a diagram; else nothing."""
    links = package.relations(part)
    if link := links.get(child(frame, ".//chart").get("r:id", "")):
        return _chart(package.xml(link.part))
    if link := links.get(child(frame, ".//relIds").get("r:dm", "")):
        return "".join(f"<li>{_words(point)}</li>" for point in package.xml(link.part).iter("p"))
    return ""


def _chart(chart: Element) -> str:
    """A row for each category, and a column for each series."""
    names, rows = [], dict[tuple[int, str], dict[int, str]]()
    for column, series in enumerate(chart.iter("ser")):
        names.append(series.findtext("tx//v") or f"Series {column + 1}")
        labels = _points(child(series, "cat")) or _points(child(series, "xVal"))
        is_percent = "%" in (series.findtext("val//formatCode") or "")
        for at, value in (_points(child(series, "val")) or _points(child(series, "yVal"))).items():
            shown = _figure(value, is_percent)
            rows.setdefault((at, labels.get(at, str(at + 1))), {})[column] = shown
    if not rows:
        return ""
    body = (
        _row("td", [label, *(values.get(column, "") for column in range(len(names)))])
        for (_, label), values in rows.items()
    )
    titles = " — ".join(filter(None, map(_words, chart.iter("title"))))
    caption = f"<caption>Chart{titles and ': '}{titles}</caption>"
    return f"<table>{caption}{_row('th', ['', *names])}{''.join(body)}</table>"


def _figure(value: str, is_percent: bool) -> str:
    try:
        return f"{float(value) * 100:.13g}%" if is_percent else f"{float(value):.15g}"
    except ValueError:
        return value


def _points(values: Element) -> dict[int, str]:
    points: dict[int, str] = {}
    for point in values.iter("pt"):
        points.setdefault(number(point, "idx", 0), point.findtext("v") or "")
    return points


def _words(element: Element) -> str:
    return escape("".join(text.text or "" for text in element.iter("t")))


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
