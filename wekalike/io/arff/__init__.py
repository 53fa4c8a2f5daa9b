"""Reading and writing ARFF."""
