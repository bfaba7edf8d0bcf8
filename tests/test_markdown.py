"""Markdown against GitHub's parser, Quarto's (Pandoc), LaTeX and `derive check`."""

import html
import json
import re
import shutil
import subprocess

import pytest
from cmarkgfm import github_flavored_markdown_to_html
from lessons import ASKED, KINDS, MARKUP, lesson_of

import derive
from derive.render.formats import render

FORMULA = r"(?s)(?<!\\)(\$\$?)(.+?)\1"


def formulas(markdown):
    return [found[2].strip() for found in re.finditer(FORMULA, markdown)]


def pandoc(markdown, format):
    if not shutil.which("pandoc"):
        pytest.skip("pandoc is not installed (Debian: pandoc)")
    command = ["pandoc", "--from=markdown", f"--to={format}"]
    done = subprocess.run(command, input=markdown, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("kind", KINDS)
def test_github_s_markdown_leaves_every_formula_as_it_is(kind):
    markdown = render(lesson_of(kind), "markdown")
    page = github_flavored_markdown_to_html(markdown)
    assert set(re.findall(r"<(\w+)", page)) <= {"h1", "h2", "p", "hr", "img"}
    shown = html.unescape(page)
    assert [formula for formula in formulas(markdown) if formula not in shown] == []
    assert r"\operatorname" not in markdown


@pytest.mark.parametrize("kind", KINDS)
def test_pandoc_finds_the_same_formulas(kind):
    markdown, found = render(lesson_of(kind), "markdown"), []

    def note(part):
        found.extend([part["c"][1].strip()] if part.get("t") == "Math" else [])

    json.loads(pandoc(markdown, "json"), object_hook=note)
    assert found == formulas(markdown)


def test_its_formulas_compile_as_quarto_s_pdf_needs(compile_latex):
    lessons = (lesson_of(kind) for kind in (*ASKED, "random"))
    body = "\n".join(
        rf"\setbox0\hbox{{${formula}$}}"
        for lesson in lessons
        for formula in formulas(render(lesson, "markdown"))
    )
    assert "1 page" in compile_latex(body + "Done.")


def test_text_stays_text():
    page = github_flavored_markdown_to_html(render(lesson_of("awkward"), "markdown"))
    assert html.unescape(re.search("<h1>(.*)</h1>", page)[1]) == MARKUP
    assert "<p>1. The answer.</p>" in page and "<hr" in page and "<img" in page


@pytest.mark.parametrize(
    "model", ["beta-binomial", "gamma-poisson", "normal-normal", "pareto-uniform", "burglary"]
)
def test_check_judges_every_claim_in_it_right(model):
    derivation = derive.solve(model)
    report = derive.check(derivation.render("markdown"), model)
    assert report.outcome == "right" and report.counts["right"] >= 15
