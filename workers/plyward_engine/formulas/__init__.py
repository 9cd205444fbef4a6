"""Formulas: from text to terms, to a program, to values."""
