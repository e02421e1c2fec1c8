"""Explains a failure, and draws results as text and pages."""
