"""Canvas: its download, its gradebook and its feedback zip."""
