"""Training a network: generations of games on the workers, fitting, and gating."""
