"""Find the line at fault, by trying small edits until one makes the function pass."""
