"""Checks steps numerically against the model, sharing no algebra with the engine."""
