"""The checks that every classifier and filter must pass, plug-ins included."""
