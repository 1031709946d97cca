"""The example that `refine` runs when it is given no input. It is invented."""
