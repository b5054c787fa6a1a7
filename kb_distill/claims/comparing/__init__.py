"""How two sentences bear on each other: the same, a replacement, a conflict or nothing."""
