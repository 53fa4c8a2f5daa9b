"""LinearRegression: one pass sums the columns' products, and all fitting and selection work on those sums."""
