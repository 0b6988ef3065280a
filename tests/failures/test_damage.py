"""Damaged files, a full disk, edits during a run, and services that are down."""

import resource
import shutil
import socket
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

import fullcycle
from fullcycle.errors import FullcycleError
from fullcycle.inputs.cache import by_content
from fullcycle.monitoring.check import check
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.writing import append
from fullcycle.release.registry import Registry
from fullcycle.stages import collect
from fullcycle.storage import digest
from tests.projects import customers, environment
from tests.serving.servers import ROW, eventually, predict, serving


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def log_traffic(project):
    scored = fullcycle.load(project.root).score_with_warnings(customers(1000, 1))
    append(PredictionLog.of(project.workspace), 1, scored.rows, scored.scores)


@contextmanager
def closed_port():
    """A port of ours that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_run_mends_a_damaged_live_model_and_damaged_reports(project):
    before = digest(project.workspace.reports / "evaluate.json")
    project.run_stages("deploy")  # from now on it has nothing to do
    cut_short(next(Registry(project.workspace.registry).bundle(1).glob("*.onnx")))
    with pytest.raises(FullcycleError, match="damaged"):
        fullcycle.load(project.root)
    project.run_stages("deploy")
    assert fullcycle.load(project.root).predict(customers(3)).height == 3

    for stage in ("collect", "evaluate", "deploy"):
        cut_short(project.workspace.reports / f"{stage}.json")
    project.dvc("repro")
    assert digest(project.workspace.reports / "evaluate.json") == before
    assert project.report("collect")["rows"] == 1500 and project.report("deploy")["version"] == 1


@pytest.mark.parametrize(
    ("name", "lost", "live"), [("v1/reference.parquet", "v1", 2), ("history.json",) * 2 + (1,)]
)
def test_the_advice_for_a_damaged_registry_works(project, tmp_path, name, lost, live):
    log_traffic(project)
    cut_short(project.workspace.registry / name)
    with pytest.raises(FullcycleError, match=rf"{name} is damaged .* move .*registry/{lost} away"):
        check(project.workspace)
    shutil.move(project.workspace.registry / lost, tmp_path)
    decided = project.run_stages("deploy", "monitor", "report").report("deploy")
    assert (decided["decision"], decided["version"]) == ("promoted", live)


def test_a_damaged_log_is_named_and_left_as_it_is(project):
    log_traffic(project)
    for file in project.workspace.traffic.glob("log.sqlite*"):
        file.unlink()
    (log := project.workspace.traffic / "log.sqlite").write_bytes(b"damaged" * 1000)
    with pytest.raises(FullcycleError, match=r"log\.sqlite cannot be used"):
        project.run_stages("monitor")
    assert log.read_bytes() == b"damaged" * 1000
    log.rename(project.root / "moved")
    log_traffic(project)
    assert check(project.workspace).version == 1


def test_a_damaged_cache_is_made_again(tmp_path):
    computed = []

    def upper(positions):
        computed.extend(positions)
        return [b"A"]

    by_content(tmp_path, "upper", [b"a"], upper)
    next(tmp_path.glob("*.sqlite")).write_bytes(b"damaged" * 1000)
    assert [by_content(tmp_path, "upper", [b"a"], upper) for _ in range(3)] == [[b"A"]] * 3
    assert len(computed) == 3


@pytest.mark.parametrize("stage", ["split", "deploy"])
def test_a_full_disk_stops_a_stage_with_its_cause_and_harms_nothing(project, stage):
    shutil.rmtree(project.workspace.registry)
    before = digest(project.workspace.artifacts)
    done = subprocess.run(
        ["fullcycle", "stage", stage],
        cwd=project.root,
        env=environment() | {"PYTHONDONTWRITEBYTECODE": "1"},  # it would be cut short too
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert done.stderr.startswith("Error: ") and "File too large" in done.stderr, done.stderr
    assert digest(project.workspace.artifacts) == before
    assert project.run_stages("split", "deploy").report("deploy")["decision"] == "promoted"


def test_data_that_grows_while_it_is_read_stops_the_run(project, monkeypatch):
    def read_then_grow(*arguments, read=collect.collect):
        collection = read(*arguments)
        customers(1600).write_csv(project.root / "data.csv")
        return collection

    monkeypatch.setattr(collect, "collect", read_then_grow)
    with pytest.raises(FullcycleError, match=r"'data\.csv' changed while collect was running"):
        collect.run(project.workspace)


def test_a_setting_edited_between_a_stages_end_and_dvcs_record_is_acted_on(project):
    graph, own = project.root / "dvc.yaml", "cmd: fullcycle stage evaluate"
    edit = " && sed -i '/confidence/s/0.8/0.5/' params.yaml"
    graph.write_text(graph.read_text().replace(own, own + edit))
    project.set("evaluate.confidence", 0.8)
    reports = []
    for _ in range(2):
        project.dvc("repro", "--single-item", "collect", "evaluate")
        reports.append(project.report("evaluate"))
    assert reports[0] != reports[1]


def test_a_run_is_refused_while_prefect_is_down(project, monkeypatch):
    with closed_port() as port:
        monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{port}/api")
        said = project.fullcycle("run", ok=False).stderr
    assert "PREFECT_API_URL" in said and "dvc repro" in said


def test_a_log_database_that_is_down_stops_only_what_needs_it(project):
    with closed_port() as port:
        project.set("serve.log_url", f"postgresql://tester@127.0.0.1:{port}/log")
        said = project.fullcycle("predict", "data.csv", "-o", "out.csv", ok=False).stderr
        assert "can be reached" in said and not (project.root / "out.csv").exists()
        with pytest.raises(FullcycleError, match="can be reached"):
            project.run_stages("deploy", "monitor")
    assert fullcycle.load(project.root).predict(customers(3)).height == 3


def test_a_server_refuses_while_its_database_is_down_and_recovers(project, postgres, log_url):
    project.set("serve.log_url", log_url)
    name = log_url.rpartition("/")[2]
    admin = psycopg.connect(f"{postgres}/postgres", autocommit=True)
    with admin, serving(project.root) as client:
        predict(client, ROW)
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        query = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = %s"
        admin.execute(query, [name])
        assert client.post("/predict", json=ROW).status_code == 503
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        eventually(lambda: client.post("/predict", json=ROW).is_success)
    assert PredictionLog.of(project.workspace).revision().predictions == 2
