"""An ordered expression tree, read from text and printed as LaTeX or text. No SymPy."""
