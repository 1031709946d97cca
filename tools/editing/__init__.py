"""Proposing, splicing and accepting edits."""
