"""Statements to a model: roles, ranges, values and the named models."""
