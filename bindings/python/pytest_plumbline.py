"""`pytest --plumbline` runs the tests under `plumbline check`, and fails each one that causes an error or a warning.

The checker has to be loaded before the process starts, so the command starts again under it. This file needs nothing
but pytest and the `plumbline` command.
"""

from __future__ import annotations

import ctypes
import enum
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Generator
from typing import Any, NoReturn

import pytest

MOST_BYTES_OF_FINDINGS = 1 << 18


class Stage(enum.IntEnum):
    """protocol::TestStage in the checker."""

    BEGINS = 0
    GOES_ON = 1
    ENDS = 2


class Checker:
    """The checker that is loaded into this process."""

    def __init__(self) -> None:
        self._claim = ctypes.CDLL(None).plumbline_claim_findings
        self._claim.argtypes = [ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t]
        self._claim.restype = ctypes.c_long
        self._text = ctypes.create_string_buffer(MOST_BYTES_OF_FINDINGS)

    def claim(self, stage: Stage) -> str:
        """The findings of this process and its descendants since the last claim."""
        length = self._claim(stage, self._text, len(self._text))
        if length < 0:
            raise pytest.UsageError("--plumbline: this process cannot reach 'plumbline check'")
        return ctypes.string_at(self._text, length).decode(errors="replace")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        self.claim(Stage.BEGINS)
        yield

    # The outermost wrapper has the last word, so that neither xfail nor skip hides a finding.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report: pytest.TestReport = (yield).get_result()
        findings = self.claim(Stage.ENDS if report.when == "teardown" else Stage.GOES_ON)
        if not findings:
            return
        if report.failed:
            report.sections.append(("Plumbline", findings))
            return
        report.outcome = "failed"
        report.longrepr = findings
        vars(report).pop("wasxfail", None)


def is_checked() -> bool:
    return hasattr(ctypes.CDLL(None), "plumbline_claim_findings")


def start_again(config: pytest.Config, options: str) -> NoReturn:
    if "PLUMBLINE_SESSION" in os.environ:
        raise pytest.UsageError("--plumbline: the 'plumbline' command did not load its checker; is it an older one?")
    if list(config.invocation_params.args) != sys.argv[1:]:
        raise pytest.UsageError(
            "--plumbline cannot restart a program that calls pytest.main(); run that under 'plumbline check'"
        )
    # A virtual environment need not be active for its pytest to run.
    command = shutil.which("plumbline") or shutil.which("plumbline", path=sysconfig.get_path("scripts"))
    if command is None:
        raise pytest.UsageError("--plumbline needs the 'plumbline' command, which is not on PATH")
    try:
        words = shlex.split(options)
    except ValueError as error:
        raise pytest.UsageError(f"--plumbline-options: {error}") from error
    sys.stdout.flush()
    sys.stderr.flush()
    os.execv(command, [command, "check", *words, "--", sys.executable, *sys.orig_argv[1:]])


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("plumbline")
    group.addoption(
        "--plumbline",
        action="store_true",
        help="fail each test whose cuBLAS, cuSOLVER or cuSPARSE calls cause an error or a warning",
    )
    group.addoption(
        "--plumbline-options",
        default="",
        metavar="OPTIONS",
        help="options for 'plumbline check', as in --plumbline-options='--suppressions known.supp'",
    )


# This comes before pytest redirects the standard streams, and before a conftest.py imports a framework.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    given = early_config.known_args_namespace
    if given.plumbline and not is_checked():
        start_again(early_config, given.plumbline_options)
    yield


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("plumbline"):
        return
    if not is_checked():
        raise pytest.UsageError("--plumbline was loaded too late to start the checker; pass '-p pytest_plumbline'")
    checker = Checker()
    checker.claim(Stage.ENDS)  # Fails now, if it is going to.
    config.pluginmanager.register(checker)
