"""Views of the reports: pages, charts, the static report and the model card."""
