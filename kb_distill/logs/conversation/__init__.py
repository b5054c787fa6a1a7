"""What all readers of conversations share: turns, rewinds and failed commands."""
