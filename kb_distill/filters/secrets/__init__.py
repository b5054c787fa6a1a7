"""Finds secrets in text: by their own shape, by their place, by a name nearby, or because they were seen before.

`settings`, `sentences`, `tables` and `places` say where a value stands, and `values` judges it by its looks.
Every repeat in these patterns is bounded or possessive, and each name looks only a fixed distance around it,
so that time stays linear on any text.
"""
