"""What runs beside student code. Nothing here is secret, and nothing it says is trusted."""
