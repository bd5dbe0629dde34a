"""A ray-cast dive for camera and sonar, with its ground truth."""
