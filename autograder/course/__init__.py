"""The validated description of a course, and the result record."""
