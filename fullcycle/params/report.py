"""What reports/report.html holds."""

from fullcycle.params.section import Section


class Report(Section):
    rows: bool = False
    """Whether it shows rows of the data: errors, quarantined rows and samples of each recipe."""
