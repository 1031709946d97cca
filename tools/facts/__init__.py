"""From text to claims, passages and fact graphs."""
