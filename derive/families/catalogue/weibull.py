"""Weibull: exceeds x > 0 with probability exp(-(x / scale)^shape)."""

from derive.families.family import Family, Form
from derive.notation.support import POSITIVE

FAMILY = Family(
    name="Weibull",
    short_names=("Weib", "Wei"),
    forms=(
        Form(
            parameters={"shape": POSITIVE, "scale": POSITIVE},
            density="shape / scale^shape * x^(shape - 1) * exp(-x^shape / scale^shape)",
            support="x > 0",
        ),
    ),
    needs_keywords=True,
    mean="scale * Gamma(1 + 1 / shape)",
    variance="scale^2 * (Gamma(1 + 2 / shape) - Gamma(1 + 1 / shape)^2)",
    mode="scale * ((shape - 1) / shape)^(1 / shape) if shape >= 1",
    cdf="1 - exp(-(x / scale)^shape)",
)
