"""These tests run against an installed wheel, and need the models and ../shared."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared/data"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOPIC_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def photos(tmp_path):
    return Path(shutil.copytree(ROOT / "examples/photos", tmp_path / "photos"))


def command(*arguments):
    """The output of the command that the wheel installs."""
    program = Path(sys.executable).with_name("ontopic")
    return subprocess.run([program, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def lines(*arguments):
    return [json.loads(line) for line in command(*arguments, "--json").splitlines()]
