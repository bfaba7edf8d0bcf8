"""`derive conjugate LIKELIHOOD`: the conjugate family, step by step."""

from argparse import ArgumentParser, Namespace

import derive
from derive.cli.output import add_output_options, destination
from derive.cli.sources import add_model_options, model_files, model_text
from derive.errors import DeriveError

_EXAMPLE = 'derive conjugate "x_i ~ Poisson(lambda)"'


def parser() -> ArgumentParser:
    options = ArgumentParser(
        "derive conjugate",
        usage="derive conjugate MODEL... [options]",
        description="Find a conjugate prior for a likelihood, which is given with no prior.",
        epilog=f"example: {_EXAMPLE}",
    )
    options.add_argument(
        "--parameter", metavar="NAME", help="the unknown, if several names have no value"
    )
    add_model_options(options)
    add_output_options(options)
    return options


def execute(options: Namespace) -> int:
    if not options.model:
        raise DeriveError(f"Give a likelihood, as in `{_EXAMPLE}`.")
    target = destination(options, model_files(options.model))
    text = model_text(options.model)
    target.deliver(derive.conjugate_prior(text, options.parameter, convention=options.convention))
    return 0
