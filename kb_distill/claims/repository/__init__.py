"""Claims against a project's files: what its rules files say, what has left it, and whether a rule held."""
