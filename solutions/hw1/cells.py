"""The lesson's code cells. What comes before the first `# %%` is not handed out."""

# %% setup
import numpy as np

houses = np.genfromtxt("ames.csv", delimiter=",", names=True)
