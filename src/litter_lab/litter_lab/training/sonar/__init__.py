"""Training and fine-tuning of sonar models."""
