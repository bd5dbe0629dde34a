"""Fitting the learned enhancers on real and modelled pairs."""
