"""Networks for PUCT: their files, and how they are made."""
