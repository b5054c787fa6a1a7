"""`init`: the settings, the first run, the schedule and the agents' hooks."""
