import pytest

from tests.serving.servers import serving


@pytest.fixture(scope="session")
def served(deployed, tmp_path_factory):
    project = deployed.copy(tmp_path_factory.mktemp("served") / "churn")
    for name, value in {"key": "order", "max_rows": 200, "max_megabytes": 0.25}.items():
        project.set(f"serve.{name}", value)
    return project


@pytest.fixture(scope="session")
def client(served):
    with serving(served.root) as client:
        yield client
