"""Starting and batching runs, with the models kept warm."""
