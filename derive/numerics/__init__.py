"""Trees to numbers: evaluation, quadrature and series. No SymPy."""
