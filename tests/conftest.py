"""What the tests share: a LaTeX compiler, and the rule that CI skips nothing."""

import os
import re
import shutil
import subprocess

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture
def compile_latex(tmp_path):
    """A function that compiles a document and returns TeX's log.

    It fails on an error, a missing glyph, or anything past the margin. Text with no
    `\\documentclass` is taken as a fragment, and put in an article with the given options.
    """
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed (Debian: texlive-latex-recommended)")

    def compile_one(source, options="10pt"):
        if "\\documentclass" not in source:
            preamble = f"\\documentclass[{options}]{{article}}\\usepackage{{amsmath}}"
            source = f"{preamble}\\begin{{document}}\n{source}\n\\end{{document}}\n"
        (tmp_path / "document.tex").write_text(source, encoding="utf-8")
        flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        done = subprocess.run(
            ["pdflatex", *flags, "document.tex"], cwd=tmp_path, capture_output=True, timeout=120
        )
        log = (tmp_path / "document.log").read_text(encoding="latin-1")
        assert done.returncode == 0, log[-1500:]
        faults = re.findall(r"^(?:Overfull|Missing character).*", log, re.MULTILINE)
        assert not faults, f"{faults} in {tmp_path / 'document.tex'}"
        return log

    return compile_one


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") == "true" and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, and CI allows none.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
