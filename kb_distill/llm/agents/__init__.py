"""The user's own agent CLI as the LLM. It logs in by itself: we never see its credentials."""
