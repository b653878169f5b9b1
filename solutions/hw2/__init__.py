"""Homework 2: tuning and evaluation."""
