"""The reports as one self-contained page."""

from jinja2 import Environment, PackageLoader

from fullcycle.reports.base import Report


def render_report(name: str, reports: dict[str, Report]) -> str:
    templates = Environment(loader=PackageLoader("fullcycle.dashboard"), autoescape=True)
    return templates.get_template("report.html").render(name=name, reports=reports)
