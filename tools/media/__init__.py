"""Reading users' files into sources and drafts."""
