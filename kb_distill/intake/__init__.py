"""Takes logs in: which are pending, the workers that read them, and the storing of each chunk."""
