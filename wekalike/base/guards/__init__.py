"""What `Classifier` does around every learner's training and predictions."""
