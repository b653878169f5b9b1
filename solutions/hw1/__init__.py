"""Homework 1: regression on one variable."""
