"""Data, options, the plug-in registry and errors. Imports nothing else of ours."""
