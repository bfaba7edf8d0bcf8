"""Inverse gamma: density b^shape x^(-(shape + 1)) exp(-b / x) / Γ(shape), for x > 0."""

from derive.families.family import Family, Form
from derive.notation.support import POSITIVE

FAMILY = Family(
    name="InverseGamma",
    short_names=("IG", "InvGamma", "IGamma", "InvertedGamma"),
    forms=(
        Form(
            parameters={"shape": POSITIVE, "b": POSITIVE},
            density="b^shape / Gamma(shape) * x^(-(shape + 1)) * exp(-b / x)",
            support="x > 0",
        ),
    ),
    other_keywords={"a": "shape", "alpha": "shape", "beta": "b", "scale": "b"},
    mean="b / (shape - 1) if shape > 1",
    variance="b^2 / ((shape - 1)^2 * (shape - 2)) if shape > 2",
    mode="b / (shape + 1)",
    cdf="1 - gamma_cdf(shape, b / x)",
)
