"""Workers as Ray actors. Only helper processes import Ray; the server itself never does."""
