"""From `solutions/` to keys, stubs and handouts. Needs NumPy and nothing else."""
