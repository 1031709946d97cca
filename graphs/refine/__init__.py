"""The graph behind `check` and `refine`."""
