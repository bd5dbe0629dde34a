"""Debris segmentation in forward-looking sonar pings."""
