import re
import shlex
from pathlib import Path

import pytest
import typer

from fullcycle.cli.app import build_app
from tests.projects import Project, command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def test_the_tutorial_goes_as_it_says(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    printed = command("bash", "-ec", "".join(blocks), cwd=tmp_path).stdout
    project = Project(tmp_path / "churn")
    assert "high bias" in printed.lower()
    assert (project.report("deploy")["decision"], project.report("deploy")["version"]) == (
        "promoted",
        2,
    )
    assert "spend" in project.fullcycle("status", "--check", ok=False).stdout


@each_page
def test_commands_and_their_options_exist(page):
    text = page.read_text().replace("\\\n", " ")
    for line in re.findall(r"(?:^|`|run )fullcycle ([a-z][^`#\n]*)", text, re.MULTILINE):
        words = shlex.split(line)
        called = typer.main.get_command(build_app(None))
        while words and words[0] != "..." and hasattr(called, "commands"):
            called = called.commands[words.pop(0)]
        known = {name for each in called.params for name in each.opts + each.secondary_opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


@each_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target
