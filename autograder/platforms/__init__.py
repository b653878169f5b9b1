"""Learning platforms: their downloads in, and marks out."""
