import gc
import os

import pytest
from hypothesis import settings

from fullcycle.storage import locked
from tests.projects import Project, customers

pytest_plugins = ["tests.postgres"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")
# Tests run side by side, and idle threads that spin would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
# As the command does: searching the large libraries' objects for garbage takes much of the time.
gc.set_threshold(200_000)


@pytest.fixture(scope="session", autouse=True)
def own_prefect_home(tmp_path_factory):
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))
    os.environ.pop("PREFECT_API_URL", None)


@pytest.fixture(scope="session")
def deployed(tmp_path_factory, worker_id):
    """A churn project after `dvc repro`, with v1 live. Do not change it: use `project`."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent
    made = Project(shared / "my [old] work" / "churn")
    with locked(shared / "deployed.lock"):
        if not made.root.exists():
            Project.init(made.root, customers(), "--target", "churned", "--sensitive", "gender")
            made.dvc("repro")
    return made


@pytest.fixture
def project(deployed, tmp_path):
    """A copy of `deployed` for one test."""
    return deployed.copy(tmp_path / "churn")
