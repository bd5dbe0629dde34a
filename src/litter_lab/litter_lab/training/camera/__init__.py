"""Fitting camera models: the real-time segmenter and Mask R-CNN."""
