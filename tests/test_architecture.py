import ast
import subprocess
import sys
import tomllib

import pytest

from tests.helpers import ROOT

LAYERS = ["errors", "numbers", "tables", "model", "labs", "sheets", "jobs", "cli"]
ONLY_IN = {"formualizer": {"sheets"}, "openpyxl": {"sheets", "jobs"}, "click": {"cli"}, "jinja2": {"jobs"}}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_one_way(layer):
    for path in (ROOT / "labkit" / layer).rglob("*.py"):
        for package, *inner in (module.split(".") for module in imports(path)):
            if package == "labkit" and inner:
                assert LAYERS.index(inner[0]) <= LAYERS.index(layer), path
                assert (layer, inner[0]) != ("sheets", "labs"), "the workbook code knows no lab"
            assert layer in ONLY_IN.get(package, {layer}), path


def test_help_loads_no_heavy_module():
    command = [sys.executable, "-X", "importtime", "-m", "labkit", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"openpyxl", "numpy", "scipy", "formualizer", "jinja2", "pyarrow", "pebble"}


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "labkit").rglob("__init__.py")}
    assert set(listed) == found | {"labkit_templates"}
