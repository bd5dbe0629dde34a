"""The default camera model: finds litter from words alone."""
