"""The reports' templates. Every value that goes into one is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from research_app.reports.chart import chart

TEMPLATES = Environment(
    loader=PackageLoader("research_app.reports", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"chart": chart, "kind": lambda part: type(part).__name__}
