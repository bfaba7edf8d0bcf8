"""Distributions: the named families, and the wrappers that build others from them."""
