"""`derive MODEL`: the posterior, step by step."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from textwrap import fill

import derive
from derive.cli import SUBCOMMANDS
from derive.cli.output import add_output_options, destination, to_standard_output
from derive.cli.sources import (
    add_data_options,
    add_model_options,
    data_files,
    model_files,
    model_text,
)

_DESCRIPTION = "Derive a posterior in LaTeX. MODEL: statements, a name, a file, or - for stdin."
_EXAMPLES = """\
examples:
  derive "x_i ~ Poisson(t)" "t ~ Gamma(a, rate=b)" --data x.csv -o solution.tex
  derive ask gamma-poisson -q posterior -q mle -q "interval level=0.9"
"""


class _Version(Action):
    """Looks the version up only when asked, because that is slow."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        to_standard_output(f"derive {version('derive-bayes')}\n")
        parser.exit()


def parser() -> ArgumentParser:
    commands = f"Commands, each with its own --help: {', '.join(SUBCOMMANDS)}."
    options = ArgumentParser(
        "derive",
        usage="derive [COMMAND] MODEL... [options] | derive --version",
        description=f"{_DESCRIPTION}\n{fill(commands, 80, subsequent_indent='  ')}",
        add_help=False,
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    options.add_argument(
        "--method",
        choices=("marginal", "proportional", "sufficient"),
        default="marginal",
        metavar="NAME",
        help="marginal (the default), proportional or sufficient",
    )
    options.add_argument("--parameter", metavar="NAME", help="of several unknowns, the one wanted")
    add_model_options(options, is_listed=False)
    add_data_options(options)
    add_output_options(options)
    options.add_argument("-h", "--help", action="help", help=SUPPRESS)
    options.add_argument("--version", action=_Version, nargs=0, help=SUPPRESS)
    return options


def execute(options: Namespace) -> int:
    target = destination(options, [*model_files(options.model), *options.data])
    data = data_files(options)
    text = model_text(options.model)
    derivation = derive.solve(
        text,
        data=data,
        method=options.method,
        parameter=options.parameter,
        convention=options.convention,
    )
    target.deliver(derivation)
    return 0
