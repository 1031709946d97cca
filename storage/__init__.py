"""The store: SQLModel tables, the LangGraph checkpointer and migrations."""
