"""Search services, and what they share."""
