"""What every layer needs: errors, warnings, threads, processes, kernels, progress and whole-file writes."""
