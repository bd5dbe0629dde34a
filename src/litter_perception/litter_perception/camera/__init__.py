"""Litter segmentation in camera frames."""
