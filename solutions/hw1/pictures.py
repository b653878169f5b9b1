"""The pictures of homework 1."""
