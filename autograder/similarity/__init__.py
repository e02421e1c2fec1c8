"""Lists unusually alike submissions. It never changes a mark."""
