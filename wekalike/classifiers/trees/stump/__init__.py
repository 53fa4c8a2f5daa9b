"""The search for the one split of a decision stump."""
