"""The nbgrader route. Importing this package does not import nbgrader, which is optional."""
