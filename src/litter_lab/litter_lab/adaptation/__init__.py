"""Learning a site from a few labels, and choosing which frames to label."""
