"""The LLM: its back ends, the budget and the cache of replies."""
