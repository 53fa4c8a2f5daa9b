"""Between data sets and the tables of other libraries."""
