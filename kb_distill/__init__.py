"""Distils AI coding agents' logs into a small folder of markdown notes."""

__version__ = "0.2.0"
