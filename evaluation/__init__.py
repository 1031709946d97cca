"""Data sets, metrics, baselines and the experiments."""
