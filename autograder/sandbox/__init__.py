"""Starts, confines and calls the process that runs student code."""
