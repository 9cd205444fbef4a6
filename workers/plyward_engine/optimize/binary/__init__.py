"""QUBO, Ising and max-cut."""
