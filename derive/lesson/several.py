"""The joint and the marginal posterior of several unknowns, by integrating them out in turn."""

from collections.abc import Sequence
from itertools import count

from derive.algebra.scope import strongest
from derive.inference.conditional import parents
from derive.inference.elimination import Step, holding
from derive.inference.likelihood import likelihood_of
from derive.inference.normalise import over_support
from derive.inference.several import Marginal, Several
from derive.lesson import conclusion, estimator, numbers, square
from derive.lesson.cast import Cast, Letters
from derive.lesson.integral import integral_lines, standing
from derive.lesson.opening import opening
from derive.lesson.proportional import from_the_kernel
from derive.lesson.steps import Block, Chain, Lesson, Prose, Section
from derive.lesson.writing import chain, defined, distributed, equals, listed, proportional, say
from derive.notation.build import call, grouped
from derive.notation.tree import Name, Node, Quantity, names


class Writer:
    def __init__(self, several: Several) -> None:
        self.several, self.scope = several, several.scope
        self.cast = Letters(
            several.model, self.scope, likelihood_of([], several.names[0], self.scope)
        )
        self.wholes = {variable.name: variable.whole for variable in several.model.unknowns}
        self._defined: set[Node] = set()

    def section(self, title: str, blocks: Sequence[Block]) -> Section:
        """With each short name defined just before the sentence that leads to its first use."""
        done: list[Block] = []
        for block in blocks:
            if isinstance(block, Chain):
                if block.lines[0].relation == ":=":
                    if block.left in self._defined:
                        continue
                    self._defined.add(block.left)
                new = [d for line in block.lines for d in self._definitions(line.expression)]
                place = len(done) - (bool(done) and isinstance(done[-1], Prose))
                done[place:place] = [say("For short, write"), *new] if new else []
            done.append(block)
        return Section(title, tuple(done))

    def _definitions(self, node: Node) -> list[Block]:
        found: list[Block] = []
        for name in names(node):
            if name in self.scope.definitions and name not in self._defined:
                self._defined.add(name)
                meaning = self.scope.definitions[name]
                found += [*self._definitions(meaning), chain(name, defined(meaning))]
        return found

    def start(self) -> list[Section]:
        several, cast = self.several, self.cast
        blocks: list[Block] = [say("The priors are")]
        for variable in several.model.unknowns:
            piece = several.priors[variable.name]
            given = tuple(name for name in parents(variable) if name in several.names)
            line = equals(piece.density) if piece.proper else proportional(piece.density)
            where = [piece.support.condition(variable.name)]
            blocks.append(chain(Quantity("pi", (variable.name,), given), line, where=where))
        whole = Quantity("f", cast.data, tuple(self.wholes.values()))
        blocks += [
            say("The sampling distribution is"),
            chain(whole, equals(grouped(*(factor.product for factor in several.likelihood)))),
            say("The joint posterior is proportional to the product of all these."),
        ]
        return [opening(cast), self.section("The priors and the sampling distribution", blocks)]

    def conditional(self, found: Step) -> Quantity:
        """Given the data, and the unknowns that its factors hold."""
        held = names(self.scope.unfold(found.likelihood.product))
        own = found.unknown.index
        given = (
            name if name.index == own else self.wholes[name]
            for name in self.several.names
            if name in held and name != found.unknown
        )
        return Quantity("", (found.unknown,), (*given, *self.cast.data))

    def integrating(self, found: Step, source: str) -> Section:
        scope, unknown, normalised = self.scope, found.unknown, found.normalised
        product, where = found.likelihood.product, [normalised.support.condition(unknown)]
        blocks: list[Block] = [say(f"The factors of {source} that hold {{}} are", unknown)]
        letters = (Name(f"g_{k}") for k in count(1))
        name = next(g for g in letters if g not in self._defined and g not in scope.roles)
        blocks.append(chain(name, defined(product)))
        for completion in found.likelihood.completions:
            blocks += square.over_the_sample(completion, scope)
        collected = found.likelihood.collected.tree(scope)
        blocks += [say("Collecting them,"), chain(name, equals(collected), where=where)]
        front = found.factored.constant.factors(scope)
        if found.completion:
            blocks += square.with_the_prior(found.completion, scope)
            blocks += [
                say("So"),
                chain(name, equals(grouped(*front, normalised.shown)), where=where),
            ]
        blocks += conclusion.described(normalised, self.conditional(found), scope)
        total = over_support(name, unknown, normalised.support)
        lines = equals(grouped(*front, standing(normalised))), *integral_lines(front, normalised)
        blocks += [say("Integrating out {} leaves", unknown), chain(total, *lines)]
        return self.section(f"Integrating out {spoken(unknown)}", blocks)

    def joint(self) -> Section:
        several, whole = self.several, self.several.whole
        if whole.stuck:
            text = "We find no closed form for the integral over {}, so the joint posterior is known only up to a constant."
            return Section(
                "The joint posterior", (say(text, listed([v.name for v in whole.stuck])),)
            )
        factors, laws = [], []
        for found in whole.steps:
            member, density = several.conditional(found)
            laws += [chain(self.conditional(found), distributed(member.law))] if member else []
            factors.append(
                density.lifted(call("pdf", member.law, found.unknown))
                if member
                else density.product
            )
        left = Quantity("pi", tuple(self.wholes.values()), self.cast.data)
        blocks: list[Block] = [say("The steps above give"), *laws] if laws else []
        blocks += [
            say("The joint posterior is the product of these distributions:"),
            chain(left, equals(grouped(*factors))),
        ]
        if several.has_proper_prior:
            blocks += [
                say("What is left of the joint density is the marginal:"),
                chain(self.cast.marginal, equals(several.marginal)),
            ]
        if conditions := several.conditions(whole):
            blocks.append(
                say(
                    "This holds, and the posterior is proper, provided that {}.", listed(conditions)
                )
            )
        return self.section("The joint posterior", blocks)


def spoken(name: Name) -> str:
    return name.name.replace("^2", " squared") + (f" {name.index}" if name.index else "")


def joint_lesson(several: Several) -> Lesson:
    writer = Writer(several)
    sections = writer.start()
    sections += [writer.integrating(found, "the joint density") for found in several.whole.steps]
    provided = tuple(several.conditions(several.whole))
    return Lesson("The joint posterior distribution", (*sections, writer.joint()), provided)


def marginal_lesson(solution: Marginal) -> Lesson:
    several, cast = solution.several, Cast(solution)
    writer, updated = Writer(several), solution.general.only
    assert updated
    sections = writer.start()
    sections += [writer.integrating(found, "the joint density") for found in solution.direct.steps]
    if solution.again:
        sections.append(writer.joint())
        sections += [
            writer.integrating(found, "the joint posterior") for found in solution.again.steps
        ]
    found, scope = updated.normalised, several.scope
    where = [found.support.condition(cast.unknown)]
    held = [
        factor.product for factor in holding(solution.general.likelihood.observations, cast.unknown)
    ]
    blocks: list[Block] = [
        say("What is left, as a function of {}, is its marginal posterior:", cast.unknown),
        chain(cast.posterior, proportional(grouped(*held)), where=where),
    ]
    for completion in solution.general.likelihood.completions:
        blocks += square.over_the_sample(completion, scope)
    blocks += [
        say("Keeping only the kernel,"),
        chain(cast.posterior, proportional(updated.joint.kernel.tree(scope)), where=where),
    ]
    blocks += from_the_kernel(cast, updated, with_conjugacy=False)
    if not solution.again and several.has_proper_prior:
        blocks += [
            say("The constants that were left along the way make up the marginal:"),
            chain(cast.marginal, equals(solution.general.marginal)),
        ]
    provided = strongest([*several.conditions(solution.direct), *solution.general.conditions])
    if own := [c for c in provided if c not in solution.general.conditions and not solution.again]:
        blocks.append(say("The integrals above need {}.", listed(own)))
    sections.append(writer.section(f"The marginal posterior of {spoken(cast.unknown)}", blocks))
    sections += [
        writer.section(*s[:2]) for s in estimator.sections(cast, found, as_an_average=False)
    ]
    if solution.model.values:
        sections.append(numbers.section(cast))
    return Lesson(
        "The marginal posterior distribution", tuple(sections), tuple(map(scope.unfold, provided))
    )
