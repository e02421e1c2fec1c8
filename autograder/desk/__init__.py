"""The marking desk: pages on which people mark written answers and groups of wrong code."""
