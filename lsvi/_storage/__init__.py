"""How models and regressions are held in memory, so that large and one-hot ones stay small."""
