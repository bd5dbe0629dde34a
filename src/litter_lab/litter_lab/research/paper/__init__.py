"""The method of the zero-shot seafloor litter paper, kept as the baseline."""
