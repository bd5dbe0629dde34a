"""Bags, videos, image folders and ARIS files."""
