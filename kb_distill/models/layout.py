"""The encoder's inputs and outputs. Its training imports this from an environment without our dependencies."""

# Its logits for each token.
SIGNAL = 0
CONTINUES = 1
KIND = slice(2, 7)
RELATION = slice(7, 10)

# MiniLM's tokens.
UNKNOWN = 100
CLS = 101
SEP = 102
MASK = 103
SPARE = range(104, 999)  # the tokens that MiniLM leaves unused
TOKEN_TYPES = 5  # one for a passage, and four for a pair
