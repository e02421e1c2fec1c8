"""Names the fork servers. Our own exercises have "numpy" and "torch"."""

# An imported assignment's server is named by this word and then the modules that it imports.
NOTEBOOKS = "notebooks"
# The request that turns a worker of such a server into a notebook's shell.
BEGIN_NOTEBOOK = b"N"
