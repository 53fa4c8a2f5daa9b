"""Using every core: threads, and worker processes."""
