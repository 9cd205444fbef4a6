"""Minima of formulas and of registered objectives."""
