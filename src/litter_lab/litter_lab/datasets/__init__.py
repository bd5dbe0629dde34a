"""Labelled pictures, as public sets and labelling tools store them."""
