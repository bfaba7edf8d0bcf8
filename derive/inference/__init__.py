"""A model to its results: posterior, marginal, predictive. No wording."""
