"""Frames, lenses and altitudes: where things are, with no notion of litter."""
