"""The command, the tour, the example and the manual's code."""

import doctest
import re
import runpy
import subprocess
import sys
from pathlib import Path

import plumbline as pl

SOURCE = Path(__file__).parents[2]


def test_the_command_has_the_packages_version_and_its_own_exit_codes():
    command = [sys.executable, "-m", "plumbline"]
    assert pl.__version__ in subprocess.check_output([*command, "--version"], text=True)
    assert subprocess.run([*command, "--no-such-flag"], capture_output=True).returncode == 2


def test_importing_loads_no_framework():
    program = "import plumbline, sys; print({'torch', 'cupy', 'jax', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_tour(framework, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["tour.py", framework.name])
    runpy.run_path(str(Path(__file__).with_name("tour.py")))
    assert "error_bound=" in capsys.readouterr().out


def test_the_example(capsys):
    runpy.run_path(str(SOURCE / "examples/fit_a_day.py"), run_name="__main__")
    assert "plumbline.lstsq: rank 3" in capsys.readouterr().out


def test_the_manual_and_the_docstrings():
    manual = (SOURCE / "docs/python.md").read_text()
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", manual, flags=re.DOTALL))
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for text in sessions, pl.__doc__:
        failed, tried = runner.run(doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0))
        assert tried > 0 and failed == 0
    for name in pl.__all__:
        assert getattr(pl, name).__doc__ and re.search(rf"`{name}\b", manual), name
