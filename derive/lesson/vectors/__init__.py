"""Derivations in matrix notation."""
