"""What a team shares: S3, a DVC remote, a Prefect work pool and a PostgreSQL log."""

import re
import socket
import subprocess
from contextlib import ExitStack, suppress

import fsspec
import httpx
import polars as pl
import psutil

import fullcycle
from fullcycle.data.sources import read
from fullcycle.flows.guardian import end, with_descendants
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.schedules import Schedules
from tests.examples import write_rows
from tests.projects import Project, command, customers, environment
from tests.serving.servers import eventually


def test_a_colleague_pulls_from_s3_retrains_nothing_and_serves_the_same_model(
    project, bucket, tmp_path
):
    project.dvc("remote", "add", "--default", "team", f"{bucket}/dvc")
    project.dvc("add", "data.csv")
    project.dvc("push")
    command("git", "add", "--all", cwd=project.root)
    command("git", "-c", "user.name=A", "-c", "user.email=", "commit", "-m", "v1", cwd=project.root)
    command("git", "clone", project.root, "clone", cwd=tmp_path)

    colleague = Project(tmp_path / "clone")
    assert not colleague.workspace.registry.exists()
    colleague.dvc("pull")
    ran = re.findall(r"Running stage '(\w+)'", colleague.dvc("repro").stdout)
    assert set(ran) <= {"collect", "deploy", "monitor", "report"}
    ours, theirs = (
        fullcycle.load(each.root).predict(customers(50, 1)) for each in (project, colleague)
    )
    assert ours.equals(theirs)


def test_a_source_on_s3_reads_as_it_does_on_disk(bucket, tmp_path):
    write_rows(tmp_path / "in" / "images", "image", "binary", 20).rename(
        tmp_path / "in" / "images" / "labels.csv"
    )
    for year in (2024, 2025):
        (folder := tmp_path / "in" / "table" / f"year={year}" / "town=S%C3%A8te").mkdir(
            parents=True
        )
        customers(10, year).write_parquet(folder / "part-0.parquet")
    (tmp_path / "in" / "table" / "_SUCCESS").touch()
    fsspec.filesystem("s3").put(str(tmp_path / "in"), f"{bucket}/in", recursive=True)
    for name in ("images", "table/year=2025", "table/*/*/*.parquet", "table"):
        assert (rows := read(f"{bucket}/in/{name}")).equals(read(f"in/{name}", tmp_path))
        assert ("year" in rows.columns) == (name in ("table", "table/*/*/*.parquet"))
    assert rows["year", "town"].unique().sort("year").rows() == [("2024", "Sète"), ("2025", "Sète")]


def test_a_work_pool_scores_on_the_cluster_and_logs_to_postgresql(
    project, dask, log_url, monkeypatch, tmp_path
):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("PREFECT_API_URL", url := f"http://127.0.0.1:{port}/api")
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    settings = {"cluster": dask.address, "serve.log_url": log_url, "schedule.work_pool": "team"}
    for key, value in settings.items():
        project.set(key, value)
    customers(70_000, 1).write_parquet(project.root / "new.parquet")

    with ExitStack() as held, httpx.Client(base_url=url, trust_env=False, timeout=60) as prefect:

        def start(*words, cwd=tmp_path):
            process = subprocess.Popen(words, cwd=cwd, env=environment())
            held.callback(process.wait)
            held.callback(lambda: end(list(with_descendants({psutil.Process(process.pid)})), 1))

        def is_up():
            with suppress(httpx.TransportError):
                return prefect.get("/health").is_success

        start("prefect", "server", "start", "--no-ui", "--host", "127.0.0.1", "--port", str(port))
        eventually(is_up, 180)
        start("prefect", "worker", "start", "--pool", "team", "--type", "process")
        eventually(lambda: prefect.get("/work_pools/team").is_success, 180)
        start("fullcycle", "up", "--port", "0", cwd=project.root)
        eventually(lambda: Schedules.of(project.workspace), 180)
        deployed = prefect.post("/deployments/filter").json()
        assert [each["work_pool_name"] for each in deployed] == ["team"] * 4
        [score] = [each["id"] for each in deployed if each["entrypoint"].endswith("score")]
        asked = {"parameters": {"source": "new.parquet", "out": "out.parquet"}}
        run = prefect.post(f"/deployments/{score}/create_flow_run", json=asked).json()["id"]
        eventually(lambda: prefect.get(f"/flow_runs/{run}").json()["end_time"], 180)
        assert (state := prefect.get(f"/flow_runs/{run}").json()["state"])["type"] == "COMPLETED", (
            state
        )
        steps = {"flow_runs": {"id": {"any_": [run]}}}
        eventually(lambda: prefect.post("/task_runs/count", json=steps).json() == 3, 60)

    assert pl.read_parquet(project.root / "out.parquet").height == 70_000
    assert PredictionLog.of(project.workspace).revision().predictions == 70_000
