"""The travelling salesman."""
