"""The experiment runner, its result store and significance tests."""
