"""Scoring models and targets against labels."""
