"""Runs as each page's kernel starts, and leaves no name behind."""

# Importing Matplotlib and Numba would otherwise set off hundreds of searches for garbage.
__import__("gc").set_threshold(100_000)
