"""The pictures of homework 2."""
