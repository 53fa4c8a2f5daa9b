"""``wekalike CLASSIFIER ...``: its flags, the call of `wekalike.workflow`, and what it prints."""
