"""The curvature that the automatic step divides the gradient by."""
