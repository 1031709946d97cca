"""The records that every layer shares, the settings and the errors."""
