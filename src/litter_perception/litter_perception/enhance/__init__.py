"""Colour and contrast restoration of underwater pictures."""
