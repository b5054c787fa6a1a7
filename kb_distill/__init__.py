"""Distils AI coding agents' logs into a small folder of markdown notes."""
