import ast
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from factrace.core.settings import Settings

ROOT = Path(__file__).parents[1]
LAYERS = ["interface", "evaluation", "api.py", "views", "runs", "graphs", "agents", "tools", "storage", "core"]


def source_files():
    paths = (path for layer in LAYERS for path in (ROOT / layer, *(ROOT / layer).rglob("*")))
    return [path.relative_to(ROOT) for path in paths if path.is_file() and "__pycache__" not in path.parts]


def test_imports_only_point_down():
    names = [layer.removesuffix(".py") for layer in LAYERS]
    crossings = [
        (path, node.module.split(".")[0])
        for path in source_files()
        if path.suffix == ".py"
        for node in ast.walk(ast.parse((ROOT / path).read_text()))
        if isinstance(node, ast.ImportFrom) and node.level == len(path.parts)
    ]
    assert crossings
    assert [(path, target) for path, target in crossings if names.index(target) < LAYERS.index(path.parts[0])] == []


def test_the_wheel_holds_every_source_file(tmp_path):
    shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, tmp_path / "copy"],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {f"factrace/{path.as_posix()}" for path in source_files()} <= set(wheel.namelist())


def test_the_heads_stay_small():
    assert 0 < sum(path.stat().st_size for path in ROOT.glob("tools/scoring/heads/*.safetensors")) < 2_000_000


def test_the_settings_page_lists_every_setting_with_its_default():
    rows = dict(
        re.findall(r"^\| `(\w+)`(?: †)? \| (.*?) \|", (ROOT / "docs" / "settings.md").read_text(), re.MULTILINE)
    )
    assert rows.keys() == Settings.model_fields.keys()
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, str | int | float):
            assert rows[name].lower() == f"`{field.default}`".lower()
