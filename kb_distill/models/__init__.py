"""The local models: the embedder, the signal model and the pair model."""
