"""Reading figures, with their signs, scales and units."""
