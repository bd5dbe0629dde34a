"""Fusion measured on simulated dives, against their truth."""
