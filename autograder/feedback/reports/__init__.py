"""Turns result records into text and pages."""
