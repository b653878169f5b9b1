"""Marks out: find each student's row on a roster, and write what a platform takes back."""
