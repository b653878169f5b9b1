"""The code cells of homework 2's lesson."""

# %% setup
import numpy as np

houses = np.loadtxt("ames.csv", delimiter=",", skiprows=1)
