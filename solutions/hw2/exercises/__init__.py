"""One file for each exercise: its solution, its inputs and its mistakes."""
