"""The records that pass between the stages: observations, claims and notes."""
