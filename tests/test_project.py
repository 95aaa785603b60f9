"""What holds the tree together: the direction of imports, the wheel and the manual's tables."""

import ast
import graphlib
import re
import subprocess
import sys
import zipfile
from dataclasses import fields
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from pydantic import BaseModel

from bdpi import Config
from bdpi_agent.cli.main import COMMANDS
from bdpi_agent.research.experiments.spec import Experiment
from table_robot.bases.profile import Profile
from table_robot.task.file import Task
from table_robot.task.room import RoomTask

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "ros2_ws" / "src"
MAY_IMPORT = {
    "bdpi": set(),
    "table_robot": set(),
    "table_sim": {"table_robot"},
    "bdpi_agent": {"bdpi", "table_robot", "table_sim"},
}
# The rosdep keys of imports, where they are not the module's own name.
ROSDEP = {
    **{name: f"python3-{name}-pip" for name in ("gymnasium", "pybullet", "rosbags", "tensorboard")},
    **{name: f"python3-{name}" for name in ("aiohttp", "matplotlib", "numba", "numpy", "rich")},
    **{name: f"python3-{name}" for name in ("scipy", "serial", "transforms3d", "yaml")},
    "PIL": "python3-pil",
    "llvmlite": "python3-numba",
    "tf2_ros": "tf2_ros_py",
}
ONLY_BY_PIP = {"lz4", "mcap", "pydantic", "pydantic_core", "safetensors", "whill", "zstandard"}
OPTIONAL = {"distributed", "google", "onnx", "onnxruntime", "stable_baselines3", "torch"}
OPTIONAL |= {"irobot_create_msgs"}


def imports_by_module(package):
    """Each module's imports, wherever they stand in it, with all that a name might refer to."""
    found = {}
    for file in (SOURCE / package / package).rglob("*.py"):
        parts = file.relative_to(SOURCE / package).with_suffix("").parts
        names = found[".".join(parts).removesuffix(".__init__")] = set()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return found


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    modules = imports_by_module(package)
    packages = {name.partition(".")[0] for names in modules.values() for name in names}
    assert packages & set(MAY_IMPORT) == MAY_IMPORT[package] | {package}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in names}
        for module, names in modules.items()
    }
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_a_package_declares_what_it_imports(package):
    names = {n.partition(".")[0] for each in imports_by_module(package).values() for n in each}
    names -= {package, *sys.stdlib_module_names, *ONLY_BY_PIP, *OPTIONAL}
    declared = ElementTree.parse(SOURCE / package / "package.xml").iter("exec_depend")
    assert {ROSDEP.get(name, name) for name in names} <= {each.text for each in declared}


def test_the_wheel_holds_all_four_packages_with_their_data(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    for package in MAY_IMPORT:
        files = (SOURCE / package / package).rglob("*")
        wanted = {
            str(f.relative_to(SOURCE / package))
            for f in files
            if f.suffix in (".py", ".yaml", ".urdf", ".xml", ".html", ".css", ".js", ".svg")
        }
        assert wanted and wanted <= packed
    assert {
        f"bdpi_agent/shipped/{name}/checkpoint.safetensors" for name in ("table", "wheelchair")
    } <= packed


def test_a_container_keeps_a_robots_state_in_its_volume():
    state = re.search(r"ENV XDG_STATE_HOME=(\S+)", (ROOT / "docker/Dockerfile").read_text())[1]
    for service in yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"].values():
        assert any(Path(state).is_relative_to(volume["target"]) for volume in service["volumes"])


def settings_of(model, prefix=""):
    for name, field in model.model_fields.items():
        kinds = [field.annotation, *getattr(field.annotation, "__args__", ())]
        inner = [k for k in kinds if isinstance(k, type) and type(k) is type(BaseModel)]
        if inner:
            yield from settings_of(inner[0], f"{prefix}{name}.")
        else:
            yield prefix + name, field.description


def options():
    for kind, _ in COMMANDS.values():
        yield from ((option.name, option.metadata["description"]) for option in fields(kind))


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("settings.md", settings_of(Config)),
        ("tasks.md", settings_of(Task)),
        (
            "rooms.md",
            (each for each in settings_of(RoomTask) if not each[0].startswith(("map.", "keep_"))),
        ),
        ("profiles.md", settings_of(Profile)),
        ("commands.md", options()),
        (
            "experiments.md",
            (each for each in settings_of(Experiment) if "changes" not in each[0]),
        ),
    ],
)
def test_the_manual_lists_every_setting_as_it_is_defined(page, settings):
    text = (ROOT / "docs" / page).read_text()
    for name, description in settings:
        assert re.search(rf"\| `{re.escape(name)}` \|.*{re.escape(description)}", text), name
