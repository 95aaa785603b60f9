"""The manual's own examples, run in the order in which each page shows them, but far shorter."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from helpers.processes import wait_for
from made_bags import scripted_drive, write_bag
from table_robot.task.file import SHIPPED, load_task

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(sh|yaml|csv|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search(r"^bdpi |^```python", page.read_text(), re.MULTILINE)
]
# These set up a computer, or need programs that .ci/containers and the launch tests stand in for.
OTHERS = (
    "make",
    "pip",
    "source",
    "python3",
    ".venv/",
    "cd",
    "mkdir",
    "ros2",
    "docker",
    "BDPI_",
    "rviz2",
    "tensorboard",
)


def shortened(words, used):
    """Each command gets a few more steps than the last, so that a resumed run has some to take."""
    words = [word for word in words if word not in ("--gui", "--realtime")]
    steps = {"sim": 100 + 20 * used, "train": 100 + 20 * used, "robot": 2}.get(words[0])
    changes = {"--steps": steps} if steps else {"eval": {"--episodes": 2}}.get(words[0], {})
    changes |= {"--speed": 1000, "--delay": 0} if words[0] == "replay" else {}
    return [*words, *(f"{flag}={value}" for flag, value in changes.items())]  # the last one wins


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, processes, tmp_path):
    pytest.importorskip("rclpy")
    shutil.copytree(ROOT / "models", tmp_path / "models")
    for number in (1, 2, 3) if page.name == "bags.md" else ():
        write_bag(tmp_path / f"drive{number}", {"/odom": scripted_drive(load_task(), number)})
    if page.name == "rooms.md":
        shutil.copytree(SHIPPED / "maps", tmp_path / "maps")
        (tmp_path / "maps/bedroom.yaml").rename(tmp_path / "maps/lab.yaml")
    used = 0
    for language, text in BLOCK.findall(page.read_text()):
        if language == "python":
            processes.start(sys.executable, "-c", text.replace("_000", "0")).ends_with(0)
        elif language == "csv":
            (tmp_path / "scenes.csv").write_text(text)
        elif language == "yaml":
            if named := re.match(r"# (\w+\.yaml)\n", text):
                (tmp_path / named[1]).write_text(re.sub(r"steps: \d+", "steps: 100", text))
        else:
            for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
                assert program == "bdpi" or program.startswith(OTHERS)
                if program != "bdpi":
                    continue
                command = processes.run(*shortened(words, used := used + 1))
                if words[0] == "rehearse":  # it runs on, in a terminal of its own
                    wait_for(lambda: "posing" in command.out)  # noqa: B023
                else:
                    command.ends_with(0)


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/*.md")):
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]
                assert anchor in slugs, (page, target, anchor)
