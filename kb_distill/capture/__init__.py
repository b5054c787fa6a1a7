"""The capture filters and redaction, shared by batch and live use. Hooks import this, so it stays light."""
