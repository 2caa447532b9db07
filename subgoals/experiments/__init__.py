"""The experiments of the book, as functions from a seed to a table."""
