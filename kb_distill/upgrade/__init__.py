"""What a folder of an older format needs beyond its new tables. `steps.py` has the order."""
