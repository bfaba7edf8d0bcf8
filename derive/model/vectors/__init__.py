"""Reads a model that has vectors or matrices in it."""
