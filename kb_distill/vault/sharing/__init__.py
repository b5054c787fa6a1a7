"""The shared log, which makes the notes folder enough: for a second machine, a fresh clone or a lost ledger.

`parts` says what is shared, `outgoing` turns the ledger's changes into facts, `incoming` does the reverse, and
`journal` keeps the files. `erasing` is the one exception to appending.
"""
