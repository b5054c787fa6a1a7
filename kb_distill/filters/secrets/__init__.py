"""Finds secrets in text: by their own shape, by their place, by a name nearby, or because they were seen before.

Every repeat in these patterns is bounded or possessive, and each name looks only a fixed distance around it,
so that time stays linear on any text.
"""
