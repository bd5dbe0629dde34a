"""What one keyframe or ping measured, knowing nothing of tracks."""
