"""Finding columns that are no predictors, and data that would flatter any learner."""
