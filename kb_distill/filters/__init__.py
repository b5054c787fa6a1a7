"""The capture rules and redaction, shared by batch and live use. Hooks import this, so it stays light."""
