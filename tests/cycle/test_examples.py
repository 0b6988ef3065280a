import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.projects import Project, command

ROOT = Path(__file__).parents[2]
LISTED = re.findall(
    r"\| `(\w+)` \|.*\| `(fullcycle init .*)` \|", (ROOT / "examples/README.md").read_text()
)


@pytest.mark.parametrize(("folder", "line"), LISTED, ids=[folder for folder, _ in LISTED])
def test_each_example_deploys_as_its_page_says(folder, line, tmp_path):
    project = Project(shutil.copytree(ROOT / "examples" / folder, tmp_path / folder))
    quick = ["--effort", "fast", "--set", "analyze.curves=false"]
    command(*shlex.split(line), *quick, cwd=project.root)
    assert project.run_stages().report("deploy")["decision"] == "promoted"


def test_the_root_example_deploys_and_tries_a_network(tmp_path):
    for name in ("params.yaml", "dvc.yaml", "contract.json", "examples/happiness.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    project = Project(tmp_path).run_stages()
    assert project.report("deploy")["decision"] == "promoted"
    assert "mlp" in [each["name"] for each in project.report("train")["leaderboard"]]


def test_the_settings_page_is_current():
    printed = command("fullcycle", "settings", "--markdown", cwd=ROOT).stdout
    assert printed == (ROOT / "docs/settings.md").read_text()
    assert "|  |" not in printed, "a setting has no docstring"
