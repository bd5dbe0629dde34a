"""A user's own detector: an Ultralytics export, or the boxes that another node publishes."""
