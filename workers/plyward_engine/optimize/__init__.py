"""Minimisation of formulas."""
