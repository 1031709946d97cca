"""Loading and running the local models."""
