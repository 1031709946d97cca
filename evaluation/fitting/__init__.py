"""Fitting the head, and the data that the project generates for it."""
