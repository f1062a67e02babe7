"""What every other part shares: errors, limits, threads and ragged arrays."""
