"""What agents and graph nodes call, a subpackage a subject."""
