"""A result for others to read: an HTML page, a notebook cell, and LaTeX and Markdown tables."""

from mfcausal.report.page import result_html, write_report
from mfcausal.report.tables import to_latex, to_markdown

__all__ = ["result_html", "to_latex", "to_markdown", "write_report"]
