"""Fitting the project's models."""
