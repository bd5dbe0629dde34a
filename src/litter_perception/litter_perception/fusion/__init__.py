"""Camera and sonar instances in, tracked 3D targets out."""
