"""Reading and writing CSV and TSV."""
