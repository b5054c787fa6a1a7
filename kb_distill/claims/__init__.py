"""What holds for claims in every stage: their status, their comparison, the queue and lookup."""
