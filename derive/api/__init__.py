"""What users call: one module a question."""
