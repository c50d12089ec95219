"""run.py's decisions, with its subprocesses replaced by a recorder."""

import importlib.util
import shutil
import sys
from importlib.metadata import distributions
from types import SimpleNamespace

import check_wheels
import pytest

from sentemb_book.pages import ROOT


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTEMB_REPLAY", "")  # so that what run.py sets is undone afterwards
    for name in ("run.py", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.calls, module.failing = [], None

    def call(python, _, tool, *arguments, cwd=None):
        module.calls.append(tool)
        module.last = arguments
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()
        return int(tool == module.failing)

    module.call, module.real_sources = call, module.pip_has_sources
    module.pip_has_sources = lambda: True
    return module


def test_installs_once_and_again_when_requirements_change(run):
    assert run.main(["build"]) == run.main(["build"]) == 0
    assert run.calls == ["venv", "pip", "sentemb_book", "sentemb_book"]
    (run.ROOT / "requirements.txt").write_text("changed", encoding="utf-8")
    run.main(["build"])
    assert run.calls[4:] == ["pip", "sentemb_book"]


@pytest.mark.parametrize(("newest", "wanted"), [((9, 0), "requirements.txt"), ((3, 0), ".[book]")])
def test_a_python_that_is_too_new_for_the_pins_gets_the_ranges(run, newest, wanted):
    run.NEWEST = newest
    run.set_up()
    assert run.last[-1] == wanted


def test_only_the_tests_install_their_tools(run):
    installs, call = [], run.call

    def note(*command, cwd=None):
        if "pip" in command:
            installs.append(".[dev]" in command)
        return call(*command)

    run.call = note
    for command in ("build", "lab", "test", "build", "test"):
        assert run.main([command]) == 0
    assert installs == [False, True] and run.calls.count("venv") == 1
    tools = {tool.name for tool in check_wheels.dev_tools()}
    assert "pytest" in tools and not tools & {pin.name for pin in check_wheels.readers_pins()}
    assert (ROOT / "requirements.txt").read_text(encoding="utf-8").endswith("\n-e .[book]\n")


@pytest.mark.parametrize(("system", "outcome"), [("linux", "failed"), ("win32", "skipped")])
def test_a_skip_fails_ci_only_on_linux(request, monkeypatch, system, outcome):
    conftest = request.config.pluginmanager.get_plugin(str(ROOT / "tests" / "conftest.py"))
    report = pytest.TestReport("a", ("a", 0, "a"), {}, "skipped", "no such signal", "call")
    monkeypatch.setenv("CI", "true")
    monkeypatch.setattr(conftest, "sys", SimpleNamespace(platform=system))
    next(hook := conftest.pytest_runtest_makereport())
    with pytest.raises(StopIteration):
        hook.send(report)
    assert report.outcome == outcome


def test_an_unfinished_install_starts_afresh(run):
    run.failing = "pip"
    with pytest.raises(SystemExit, match="did not finish"):
        run.main(["build"])
    run.failing = None
    run.main(["build"])
    assert run.calls == ["venv", "pip", "venv", "pip", "sentemb_book"]


@pytest.mark.parametrize("tool", ["ruff", "mypy", "sentemb_book", "pytest"])
def test_any_failing_check_fails_the_run(run, tool):
    run.failing = tool
    assert run.main(["test", "--book"]) == 1
    assert run.calls[-2:] == ["sentemb_book", "pytest"]


@pytest.mark.parametrize(
    ("kind", "own_sources", "arguments", "cpu"),
    [
        ("linux-x86_64", False, ["build"], True),
        ("linux-x86_64", True, ["build"], False),
        ("linux-x86_64", False, ["--gpu", "build"], False),
        ("win-amd64", False, ["build"], False),
    ],
)
def test_the_cpu_build_is_picked_on_linux(run, monkeypatch, kind, own_sources, arguments, cpu):
    monkeypatch.setattr(run.sysconfig, "get_platform", lambda: kind)
    run.pip_has_sources, run.LONGEST_FOLDER = lambda: own_sources, 999
    run.set_up(gpu="--gpu" in arguments)
    assert (run.CPU_INDEX in run.last) == cpu
    assert run.main(arguments) == run.main(["build"]) == 0 and run.calls.count("pip") == 1


def test_pips_own_sources_are_noticed(run, monkeypatch):
    for name in [name for name in run.os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", run.os.devnull)
    run.PYTHON = sys.executable
    assert not run.real_sources()
    monkeypatch.setenv("PIP_FIND_LINKS", "wheels")
    assert run.real_sources()


@pytest.mark.parametrize(
    ("kind", "machine", "release", "advice"),
    [
        ("macosx-10.9-universal2", "x86_64", "15.1", "Intel Mac.*website.*Colab"),
        ("macosx-11.0-arm64", "arm64", "13.6", "macOS 13.*website.*Colab"),
        ("win-arm64", "ARM64", "", "Windows on ARM.*website.*Colab"),
        ("win-amd64", "AMD64", "", "Move the folder"),
    ],
)
def test_a_hopeless_install_is_not_begun(run, monkeypatch, kind, machine, release, advice):
    monkeypatch.setattr(run.sysconfig, "get_platform", lambda: kind)
    monkeypatch.setattr(run.platform, "machine", lambda: machine)
    monkeypatch.setattr(run.platform, "mac_ver", lambda: (release, (), machine))
    run.LONGEST_FOLDER, run.long_paths = 10, lambda: False
    with pytest.raises(SystemExit, match=advice):
        run.main(["build"])
    assert run.calls == []


def test_the_longest_folder_leaves_room_for_every_installed_file(run):
    files = (
        file for package in distributions() if package.name != "torch" for file in package.files
    )
    inside = len("/.venv/Lib/site-packages/") + max(len(str(file)) for file in files)
    assert run.LONGEST_FOLDER + inside <= 259
