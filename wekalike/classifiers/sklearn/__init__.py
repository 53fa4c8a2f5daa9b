"""The bridges to and from scikit-learn."""
