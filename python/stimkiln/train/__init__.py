"""Training by the two regimens of Maniquet et al. (2025): `python -m stimkiln.train --help`."""
