"""Checks of an installation and of a vehicle's topics, each with its cure."""
