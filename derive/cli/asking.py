"""`derive QUESTION MODEL` for each question in the table, and `derive ask` for several."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

import derive
from derive.api.questions import QUESTIONS
from derive.cli.output import add_output_options, destination
from derive.cli.sources import (
    add_data_options,
    add_model_options,
    data_files,
    model_files,
    model_text,
)
from derive.errors import DeriveError

_EXAMPLE = 'derive ask gamma-poisson -q posterior -q mle -q "bayes target=exp(-lambda)"'


def parser(name: str = "ask") -> ArgumentParser:
    options = _for_one(name) if name in QUESTIONS else _for_several()
    options.set_defaults(name=name)
    add_model_options(options)
    add_data_options(options)
    add_output_options(options)
    return options


def _for_one(name: str) -> ArgumentParser:
    question = QUESTIONS[name]
    options = ArgumentParser(
        f"derive {name}",
        usage=f"derive {name} MODEL... [options]",
        description=f"Derive {question.summary}.",
        epilog=f"example: derive {name} {question.example}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    for option in question.options:
        action = "append" if option.repeats else "store"
        options.add_argument(f"--{option.name}", action=action, help=option.help, metavar="TEXT")
    return options


def _for_several() -> ArgumentParser:
    table = "".join(f"  {name:14}{question.summary}\n" for name, question in QUESTIONS.items())
    options = ArgumentParser(
        "derive ask",
        usage="derive ask MODEL... -q QUESTION... [options]",
        description="Answer several questions in one document, with shared steps written once.",
        epilog=f"questions:\n{table}\nexample: {_EXAMPLE}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    options.add_argument(
        "-q",
        "--question",
        action="append",
        metavar="TEXT",
        help="a name below, then its options as key=value; repeat it",
    )
    return options


def execute(options: Namespace) -> int:
    question = QUESTIONS.get(options.name)
    example = f"derive {options.name} {question.example}" if question else _EXAMPLE
    if not options.model or not (question or options.question):
        raise DeriveError(f"Give a {'question' if options.model else 'model'}, as in `{example}`.")
    target = destination(options, [*model_files(options.model), *options.data])
    data, text = data_files(options), model_text(options.model)
    if question:
        given = {o.name: v for o in question.options if (v := vars(options)[o.name]) is not None}
        target.deliver(question.answer(text, given, data=data, convention=options.convention))
    else:
        target.deliver(
            derive.ask(text, *options.question, data=data, convention=options.convention)
        )
    return 0
