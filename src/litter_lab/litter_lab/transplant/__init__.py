"""Pasting labelled litter onto other backgrounds, in batch or by hand."""
