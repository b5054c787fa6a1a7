"""The notes on disk, the index and the review queue.

`sync` reads the folder into the ledger: `sharing` takes in the other machines' log, `survey` finds the changed files,
`reading` sets each beside the version that was edited, and `edits`, `bullets` and `deletions` decide what that means.

`publish` writes the ledger into the folder: `names` chooses paths, `drafting` and `render` change our own lines,
`digest`, `queue` and `pages` make the two pages, and `sharing` appends to the log.
"""
