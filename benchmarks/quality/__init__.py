"""Runs the product on a labelled set, and compares its notes with the labels. ../README.md defines each figure."""
