"""The LLM pass: the gate, the calls, and what is done with the answers."""
