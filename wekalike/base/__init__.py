"""What classifiers and filters are made of: their base classes, options, capabilities and the registry."""
