"""The questions that can be asked by name, and what each takes. It loads no SymPy."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import derive
from derive.errors import DeriveError

if TYPE_CHECKING:
    from derive.api.result import Result


class Option(NamedTuple):
    name: str
    help: str
    required: bool = False
    repeats: bool = False


class Question(NamedTuple):
    function: str
    """The name in `derive` that answers it. Each option is one of its keywords."""
    summary: str
    example: str
    options: tuple[Option, ...] = ()
    fixed: Mapping[str, str] = {}

    def answer(self, model: str, options: Mapping[str, Any], **reading: Any) -> "Result":
        for option in self.options:
            if option.required and option.name not in options:
                raise DeriveError(f"Give `{option.name}`: {option.help}.")
        result: Result = getattr(derive, self.function)(model, **self.fixed, **options, **reading)
        return result


_TARGET = Option("target", "a function of the unknown, such as exp(-lambda)")
_PARAMETER = Option("parameter", "the unknown, where no prior says which it is")
_WHICH = Option("parameter", "of several unknowns, the one whose marginal posterior is wanted")
_OF = Option("of", "which observed variable, if there are several")
_POISSON = '"x_i ~ Poisson(lambda)"'


def _estimator(method: str, summary: str) -> Question:
    return Question("estimate", summary, _POISSON, (_TARGET, _PARAMETER), {"method": method})


QUESTIONS: Mapping[str, Question] = {
    "posterior": Question(
        "solve",
        "the posterior and its mean",
        "beta-binomial",
        (
            Option("method", "marginal (the default), proportional or sufficient"),
            _WHICH,
        ),
    ),
    "conditionals": Question(
        "conditionals", "the full conditionals, and the Gibbs sampler", "hierarchical-normal"
    ),
    "bayes": Question(
        "estimate",
        "the Bayes estimator under a loss, and its risk",
        "gamma-poisson --loss absolute",
        (_TARGET, Option("loss", "squared, absolute, zero-one, weighted(w) or linex(c)")),
        {"method": "bayes"},
    ),
    "interval": Question(
        "credible_interval",
        "equal-tailed and highest-density intervals",
        "normal-normal --level 0.9",
        (Option("level", "the posterior probability (default: 0.95)"), _WHICH),
    ),
    "hypothesis": Question(
        "hypothesis",
        "the probability and the odds of a hypothesis",
        'beta-binomial --claim "p > 1/2"',
        (Option("claim", "a comparison, such as p > 1/2, 0.4 < p < 0.6 or p = 1/2", True),),
    ),
    "predictive": Question(
        "predict",
        "the prior and the posterior predictive",
        'gamma-poisson-exposure --new "t = 2"',
        (
            Option("new", "its constants, as in t = 2, or its law, as in y ~ Binomial(20, p)"),
            Option("at", "a value at which to work out the density or mass", repeats=True),
            _OF,
        ),
    ),
    "compare": Question(
        "compare_priors",
        "two priors side by side, and the Bayes factor",
        'burglary --prior "q = 1e-7" --prior "q = 1/2"',
        (Option("prior", "statements that complete the model; give it twice", True, True),),
    ),
    "independence": Question(
        "independence",
        "whether the observations are independent under the marginal",
        '"x_i ~ Bernoulli(p)" "p ~ Uniform(0, 1)"',
        (_OF,),
    ),
    "elicit": Question(
        "elicit",
        "a prior's constants from its mean and standard deviation",
        '"p ~ Beta(a, b)" --mean 0.3 --sd 0.1',
        (Option("mean", "the prior's mean"), Option("sd", "the prior's standard deviation")),
    ),
    "batches": Question(
        "in_batches",
        "updating in two batches, beside updating once",
        'gamma-poisson "x = 3, 0, 1, 4" --first 3',
        (Option("first", "how many observations come first (default: half)"),),
    ),
    "mle": _estimator("mle", "the maximum likelihood estimator"),
    "moments": _estimator("moments", "the method of moments"),
    "umvue": _estimator("umvue", "the best unbiased estimator"),
    "bound": Question(
        "cramer_rao", "Fisher information and the Cramer-Rao bound", _POISSON, (_TARGET, _PARAMETER)
    ),
    "test": Question(
        "likelihood_ratio",
        "the likelihood ratio test",
        f'{_POISSON} --null "lambda = 2"',
        (
            Option("null", "the null hypothesis, such as p = 1/2 or a = b", True),
            Option("level", "the test's level (default: 0.05)"),
            Option("parameter", "any unknowns that the null does not name"),
        ),
    ),
}


def read_question(text: str) -> tuple[Question, dict[str, Any]]:
    """`bayes target=exp(-lambda) loss=absolute`. What has no keyword is the first option."""
    name, rest = (*str(text).split(None, 1), "", "")[:2]
    if name.lower() not in QUESTIONS:
        raise DeriveError(f"There is no question `{name}`. Choose from {', '.join(QUESTIONS)}.")
    question = QUESTIONS[name.lower()]
    own = {option.name: option for option in question.options}
    keys = "|".join({option.name for each in QUESTIONS.values() for option in each.options})
    bare, *found = re.split(rf"(?:^|\s)(?:--({keys})\b\s*=?|({keys})\s*=)", rest)
    pairs = [
        (a or b, value) for a, b, value in zip(found[::3], found[1::3], found[2::3], strict=True)
    ]
    options: dict[str, Any] = {}
    for key, value in ([(question.options[0].name, bare)] if bare.strip() else []) + pairs:
        if key not in own:
            raise DeriveError(f"`{name}` has no option `{key}`. It takes {', '.join(own)}.")
        value = re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip(" \t,"))
        if own[key].repeats:
            options.setdefault(key, []).append(value)
        elif options.setdefault(key, value) != value:
            raise DeriveError(f"`{name}` is given two values for `{key}`. Ask it twice instead.")
    return question, options
