"""The same integrals in Maxima, timed by its own clock so that its start-up is left out."""

import re
import subprocess

from problems import POSITIVE, Problem

# Maxima stops to ask about signs and whole numbers. The facts settle signs, whether an exponent
# is whole is answered "no", and any other question is an error, since nobody is there to answer.
# The hints are to take constants out of the integral, and to skip the search for poles except on
# the whole line, where Maxima then gets the mean wrong.
_SCRIPT = """
:lisp (defun ask-integer (expression kind) '$no)
:lisp (defun retrieve (question flag) (merror "Maxima asked: ~M" question))
display2d: false$ linel: 100000$ intanalysis: {centred}$
assume({positive}, n >= 1, a + n > 1, 2*a + n > 2)$
tidy(e) := block([gamma_expand: true], factor(radcan(makegamma(e))))$
area(e) := block([parts: partition(e, theta)], parts[1]*integrate(
    if {inverted} then subst(1/theta, theta, parts[2])/theta^2 else parts[2],
    theta, {low}, {high}))$
job() := block([joint: {joint}, marginal, posterior, mean],
    marginal: tidy(area(joint)),
    posterior: tidy(joint/marginal),
    mean: tidy(area(theta*joint)/marginal),
    if {centred} then subst([theta = theta - mu, x_bar = x_bar - mu], [marginal, posterior, mean])
        + [0, 0, mu] else [marginal, posterior, mean])$
/* Its clock ticks in hundredths of a second, so each timing repeats the job for 0.3 s. */
for run thru {runs} do (
    start: elapsed_real_time(), count: 0,
    while elapsed_real_time() - start < 0.3 do (answer: job(), count: count + 1),
    print("SECONDS", (elapsed_real_time() - start)/count))$
if listp(answer) and freeof(nounify(integrate), nounify(limit), answer)
    then print("MEAN", answer[3])$
"""
_INVERTED = ("normal-variance",)
"""Maxima does these only after the change of variable from theta to 1/theta."""


def measure(problem: Problem, runs: int) -> tuple[list[float], str] | None:
    """Each run's seconds, and the posterior mean; None if Maxima finds no closed form."""
    script = _SCRIPT.format(
        positive=", ".join(f"{name} > 0" for name in POSITIVE),
        joint=re.sub(r"\bpi\b", "%pi", problem.joint),
        low=problem.low.replace("-inf", "minf"),
        high=problem.high,
        centred=str(problem.is_centred).lower(),
        inverted=str(problem.name in _INVERTED).lower(),
        runs=runs,
    )
    try:
        done = subprocess.run(
            ["maxima", "--very-quiet"], input=script, capture_output=True, text=True, timeout=30
        )
    except subprocess.TimeoutExpired:
        return None
    seconds = [float(found) for found in re.findall(r"^SECONDS (\S+)", done.stdout, re.MULTILINE)]
    mean = re.search(r"^MEAN (.+)", done.stdout, re.MULTILINE)
    return (seconds, mean[1].strip()) if mean and len(seconds) == runs else None
