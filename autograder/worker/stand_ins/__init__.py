"""Lets the reference's worker answer a call that a student's code makes of a wrong function."""
