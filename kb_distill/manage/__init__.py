"""What the user does by hand: set up, review, restore and forget."""
