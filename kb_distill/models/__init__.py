"""The models: the embedder, the signal model, the pair model and the LLM client."""
