"""The verifier on lessons built by hand: each right line passes and its slip is caught."""

import pytest

import derive
from derive.lesson.steps import Chain, Lesson, Line, Section
from derive.model.read import read_model
from derive.notation.build import add, call, compare, mul, sub
from derive.notation.parser import parse
from derive.notation.tree import ONE, TWO, ZERO, Law, Name, Over, Pow, Quantity, Sample, replace
from derive.verify.steps import verify

DATA, THETA, T = Sample("x"), Name("theta"), Name("T")
NEW_X, HAT = Name("tilde(x)"), Name("hat(theta)")
POISSON = "x_i ~ Poisson(theta); theta ~ Gamma(a, rate=b)"
POWER = "x_i ~ pdf(theta * x^(theta - 1), 0 < x < 1); theta ~ Gamma(a, rate=b)"
UNIFORM = "x_i ~ Uniform(0, theta); theta ~ Pareto(shape=a, minimum=b)"
POSTERIOR = Quantity("pi", (THETA,), (DATA,))
MEAN = Quantity("E", (THETA,), (DATA,))


def formula(text):
    statistics = {
        Name(letter): Over(operation, parse(body), "i", ONE, Name("n"))
        for letter, operation, body in [
            ("S", "sum", "x_i"),
            ("F", "prod", "x_i!"),
            ("L", "sum", "log(x_i)"),
            ("M", "max", "x_i"),
        ]
    }
    return replace(parse(text), statistics | {Name("new"): NEW_X})


def gamma(shape, rate):
    return Law("Gamma", (formula(shape), formula(rate)), ("", "rate"))


def poisson(mean):
    return Law("Poisson", (formula(mean),), ("",))


def chain(left, relation, right, *where):
    return Chain(
        left, (Line(relation, formula(right) if isinstance(right, str) else right),), where
    )


def checked(model, *chains, with_values=False):
    return verify(Lesson("", (Section("Only", chains, with_values),)), read_model(model))


def subject(of, *given):
    return Quantity("", (of,), given)


def event(name, value):
    return compare(Name(name), "=", parse(value))


ESTIMATOR = chain(HAT, ":=", "(S + a) / (n + b)")
CASES = {
    "likelihood": (
        POISSON,
        Quantity("f", (DATA,), (THETA,)),
        "=",
        "theta^S * exp(-n * theta) / F",
        "theta^S * exp(-theta) / F",
    ),
    "marginal": (
        POISSON,
        Quantity("m", (DATA,)),
        "=",
        "b^a * Gamma(S + a) / (Gamma(a) * F * (n + b)^(S + a))",
        "b^a * Gamma(S + a) / (Gamma(a) * (n + b)^(S + a))",
    ),
    "kernel": (
        POISSON,
        POSTERIOR,
        "propto",
        "theta^(S + a - 1) * exp(-(n + b) * theta)",
        "theta^(S + a - 1) * exp(-b * theta)",
    ),
    "posterior law": (
        POISSON,
        subject(THETA, DATA),
        "~",
        gamma("S + a", "n + b"),
        gamma("S + a", "1 / (n + b)"),
    ),
    "variance": (
        POISSON,
        Quantity("Var", (THETA,), (DATA,)),
        "=",
        "(S + a) / (n + b)^2",
        "(S + a) / (n + b)",
    ),
    "mode": (POISSON, Quantity("mode", (THETA,)), "=", "(a - 1) / b", "a / b"),
    "predictive": (
        POISSON,
        Quantity("f", (NEW_X,), (DATA,)),
        "propto",
        "Gamma(new + S + a) / (new! * (n + b + 1)^new)",
        "Gamma(new + S + a) / (n + b + 1)^new",
    ),
    "tiny numbers": (POISSON, formula("exp(-900 * a)"), "=", "exp(-a)^900", "exp(-901 * a)"),
    "zero from quadrature": (
        POISSON,
        sub(MEAN, formula("(S + a) / (n + b)")),
        "=",
        ZERO,
        "1e-6",
    ),
    "expectation over the sample": (
        POISSON,
        Quantity("E", (HAT,), (THETA,)),
        "=",
        "(n * theta + a) / (n + b)",
        "theta",
        ESTIMATOR,
    ),
    "mean squared error": (
        POISSON,
        Quantity("E", (Pow(sub(HAT, THETA), TWO),), (THETA,)),
        "=",
        "(n * theta + (a - b * theta)^2) / (n + b)^2",
        "n * theta / (n + b)^2",
        ESTIMATOR,
    ),
    "third moment": (
        POISSON,
        Quantity("E", (formula("(S - n * theta)^3"),), (THETA,)),
        "=",
        "n * theta",
        "theta",
    ),
    "law of a sum": (
        POISSON,
        subject(T, THETA),
        "~",
        poisson("n * theta"),
        poisson("theta"),
        chain(T, ":=", "S"),
    ),
    "law of a sum of logs": (
        POWER,
        subject(T, THETA),
        "~",
        gamma("n", "theta"),
        gamma("n + 1", "theta"),
        chain(T, ":=", "-L"),
    ),
    "function of one observation": (
        POWER,
        subject(parse("-log(x_i)"), THETA),
        "~",
        gamma("1", "theta"),
        gamma("1", "1 / theta"),
    ),
    "shifted unknown": (
        "x ~ Binomial(N, p); N ~ Poisson(a)",
        subject(parse("N - x"), Name("x")),
        "~",
        poisson("a * (1 - p)"),
        poisson("a * p"),
    ),
    "table": (
        "x | theta = 1 ~ Bernoulli(0.9); x | theta = 0 ~ Bernoulli(0.2); theta ~ Bernoulli(q)",
        Quantity("Pr", (event("theta", "1"),), (event("x", "1"),)),
        "=",
        "0.9 * q / (0.9 * q + 0.2 * (1 - q))",
        "0.9 * q",
    ),
    "point mass": (
        "x ~ Bernoulli(theta); theta ~ w * Point(1/2) + (1 - w) * Beta(2, 1)",
        Quantity("Pr", (event("x", "1"),)),
        "=",
        "w / 2 + 2 * (1 - w) / 3",
        "w / 2 + (1 - w) / 3",
    ),
    "truncated prior": (
        "x ~ Normal(theta, 1); theta ~ Normal(0, 1), theta > 0",
        Quantity("E", (THETA,)),
        "=",
        "sqrt(2 / pi)",
        "1 / sqrt(2 * pi)",
    ),
    "jeffreys": (
        "x_i ~ Poisson(theta); theta ~ Jeffreys",
        Quantity("pi", (THETA,)),
        "propto",
        "theta^(-1/2)",
        "1 / theta",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_right_line_passes_and_a_slip_fails(case):
    model, left, relation, right, wrong, *before = CASES[case]
    result = checked(model, *before, chain(left, relation, right), chain(left, relation, wrong))
    assert (result.steps, result.unchecked) == (2, ())
    assert len(result.failures) == 1
    assert checked(model, *before, chain(left, relation, right)).failures == ()


def test_a_wrong_support_fails():
    def pareto(minimum):
        law = Law("Pareto", (formula("a + n"), minimum), ("shape", "minimum"))
        return checked(UNIFORM, chain(subject(THETA, DATA), "~", law))

    assert not pareto(call("max", formula("M"), Name("b"))).failures
    assert pareto(Name("b")).failures


@pytest.mark.parametrize(("power", "is_right"), [("n - 1", True), ("n", False)])
def test_the_density_of_a_maximum(power, is_right):
    t = Name("t")
    inside = compare(ZERO, "<", t), compare(t, "<", THETA)
    density = chain(Quantity("f_T", (t,), (THETA,)), "=", f"n * t^({power}) / theta^n", *inside)
    result = checked(UNIFORM, chain(T, ":=", "M"), density)
    assert (result.steps, not result.failures) == (1, is_right)


@pytest.mark.parametrize("data", ["x = 3, 0, 1", "n = 3; sum(x) = 4"])
@pytest.mark.parametrize(("digits", "is_right"), [("0.857", True), ("0.858", False)])
def test_decimals_at_the_given_values(data, digits, is_right):
    model = f"{POISSON}; a = 2; b = 4; {data}"
    result = checked(model, chain(MEAN, "approx", digits), with_values=True)
    assert (result.steps, not result.failures) == (1, is_right)


def test_what_has_no_value_is_listed():
    result = checked(POISSON, chain(MEAN, "=", "stranger"))
    assert result.steps == 0
    assert "stranger has no value" in str(result.unchecked[0])


def test_a_failure_gives_both_numbers_and_the_point():
    (failure,) = checked(POISSON, chain(parse("a"), "=", "2 * a")).failures
    assert failure.found == 2 * failure.expected == 2 * failure.point["a"]
    assert str(failure).startswith("Only: a = 2")


@pytest.mark.parametrize("method", ["marginal", "proportional", "sufficient"])
def test_a_slip_planted_in_any_line_of_a_real_lesson_is_caught(method):
    solution = derive.solve("beta-binomial", method=method)

    def spoiled(block):
        if not isinstance(block, Chain) or block.lines[-1].relation != "=":
            return block
        slip = Line("=", add(mul(parse("1.001"), block.lines[-1].expression), parse("1e-30")))
        return block._replace(lines=(*block.lines, slip))

    sections = solution.lesson.sections
    wrong = [part._replace(blocks=tuple(map(spoiled, part.blocks))) for part in sections]
    planted = sum(spoiled(block) != block for part in sections for block in part.blocks)
    result = verify(solution.lesson._replace(sections=tuple(wrong)), solution.model)
    assert len(result.failures) >= planted > 3
