"""Timing each stage and command beside its baselines."""
