"""The fits of the built-in constants and their held-out errors (docs/validation.md)."""
