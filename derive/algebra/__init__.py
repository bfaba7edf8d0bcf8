"""Trees to SymPy and back; signs; statistics; kernels."""
