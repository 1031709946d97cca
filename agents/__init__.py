"""The roles that prompt a language model, each with its prompts."""
