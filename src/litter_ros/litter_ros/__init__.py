"""The lifecycle nodes and the graph that joins them."""
