"""From what a function returned to a Result: its verdict, its mistakes and its marks."""
