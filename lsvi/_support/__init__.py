"""Argument checks and other small helpers, which every layer may use."""
