"""The rules, notation and search hints of each game."""
