"""Model terms: the formula language, natural splines, and the filter that makes their columns."""
