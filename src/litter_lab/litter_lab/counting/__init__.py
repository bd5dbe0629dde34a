"""Counts distinct items in video from a camera whose calibration and path are unknown."""
