"""The table of results that an experiment writes, and the tests that compare its schemes."""
