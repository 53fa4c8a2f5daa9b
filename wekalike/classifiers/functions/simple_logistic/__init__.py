"""SimpleLogistic: logistic regression that grows by one attribute at a time, and stops early."""
