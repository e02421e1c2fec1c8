"""What a student runs: check and submit."""
