"""What claims are about: grouping, routines and local titles."""
