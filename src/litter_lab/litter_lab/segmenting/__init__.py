"""Running one sensor's segmenter over files, and writing what it finds."""
