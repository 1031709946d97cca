"""The shipped heads. `docs/scorer.md` has the command that refits them."""
