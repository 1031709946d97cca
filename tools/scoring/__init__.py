"""The two scorers, and the fitted head behind the default one."""
