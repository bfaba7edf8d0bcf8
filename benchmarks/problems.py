"""Eleven problems, each as derive takes it and as an expert sets it up for an integrator.

The expert has collapsed the product over the sample, named its statistics as positive symbols,
and centred the normal problems on the prior mean. None of that is timed. Each joint density is
written in the spelling that SymPy and Maxima share.
"""

from typing import NamedTuple

POSITIVE = ("a", "b", "c", "v", "w", "h", "total", "failures", "squares", "exposure", "neg_log")
POSITIVE += ("bound",)
"""`h` is the factor that holds only data, `neg_log` is -sum(log x), `bound` is max(c, max x)."""


class Problem(NamedTuple):
    name: str
    model: str
    joint: str
    low: str = "0"
    high: str = "inf"

    @property
    def is_centred(self) -> bool:
        """Whether it is solved with the prior mean at zero, and then shifted back to `mu`."""
        return self.low == "-inf"


def _beta(name: str, sample: str, likelihood: str) -> Problem:
    prior = "gamma(a + b)/(gamma(a)*gamma(b))*theta**(a - 1)*(1 - theta)**(b - 1)"
    return Problem(name, f"{sample}; theta ~ Beta(a, b)", f"{likelihood}*({prior})", high="1")


def _gamma(name: str, sample: str, likelihood: str) -> Problem:
    prior = "b**a/gamma(a)*theta**(a - 1)*exp(-b*theta)"
    return Problem(name, f"{sample}; theta ~ Gamma(a, rate=b)", f"{likelihood}*({prior})")


def _normal(name: str, sample: str, likelihood: str) -> Problem:
    prior = "exp(-theta**2/(2*w))/sqrt(2*pi*w)"
    return Problem(name, f"{sample}; theta ~ Normal(mu, var=w)", f"{likelihood}*({prior})", "-inf")


PROBLEMS = (
    _beta("beta-bernoulli", "x_i ~ Bernoulli(theta)", "theta**total*(1 - theta)**failures"),
    _beta("beta-binomial", "x_i ~ Binomial(m, theta)", "h*theta**total*(1 - theta)**failures"),
    _beta(
        "beta-geometric", "x_i ~ Geometric(theta, counts=failures)", "theta**n*(1 - theta)**total"
    ),
    _gamma("gamma-poisson", "x_i ~ Poisson(theta)", "h*theta**total*exp(-n*theta)"),
    _gamma("gamma-exponential", "x_i ~ Exponential(rate=theta)", "theta**n*exp(-theta*total)"),
    _gamma(
        "gamma-power",
        "x_i ~ pdf(theta * x^(theta - 1), 0 < x < 1)",
        "theta**n*exp(-(theta - 1)*neg_log)",
    ),
    _gamma(
        "poisson-exposures", "x_i ~ Poisson(t_i * theta)", "h*theta**total*exp(-exposure*theta)"
    ),
    _normal(
        "normal-single", "x ~ Normal(theta, var=v)", "exp(-(x_bar - theta)**2/(2*v))/sqrt(2*pi*v)"
    ),
    _normal(
        "normal-sample",
        "x_i ~ Normal(theta, var=v)",
        "(2*pi*v)**(-n/2)*exp(-(squares + n*(x_bar - theta)**2)/(2*v))",
    ),
    Problem(
        "normal-variance",
        "x_i ~ Normal(mu, var=theta); theta ~ InverseGamma(a, b)",
        "(2*pi*theta)**(-n/2)*exp(-squares/(2*theta))"
        "*(b**a/gamma(a)*theta**(-a - 1)*exp(-b/theta))",
    ),
    Problem(
        "uniform-pareto",
        "x_i ~ Uniform(0, theta); theta ~ Pareto(shape=a, minimum=c)",
        "theta**(-n)*a*c**a/theta**(a + 1)",
        low="bound",
    ),
)
