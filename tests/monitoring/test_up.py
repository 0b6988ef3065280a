"""The whole chain, on a real Prefect server with a real schedule."""

import json
import socket
import subprocess
import time
from contextlib import suppress
from itertools import takewhile

import httpx
import polars as pl
import psutil

from tests.monitoring.traffic import FLIPPED
from tests.projects import customers, environment


def eventually(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(0.5)
    raise AssertionError("It did not happen in time.")


def processes_in(folder):
    found = psutil.process_iter(["cwd", "cmdline"])
    return [each for each in found if each.info["cwd"] == str(folder)]


def test_shifted_traffic_leads_to_an_alert_a_new_model_and_new_answers(project):
    project.set("schedule.monitor", "15s")
    project.set("retrain.recent_rows", 1500)
    words = ["fullcycle", "up", "--port", "0", "--prefect-port", "0", "--json"]
    with subprocess.Popen(words, cwd=project.root, env=environment(), stdout=subprocess.PIPE) as up:
        try:
            started = json.loads(b"".join(takewhile(b"}\n".__ne__, up.stdout)) + b"}")
            assert [bool(each["next_run"]) for each in started["flows"]] == [True, True, False]
            api = httpx.Client(base_url=started["url"], timeout=60)
            prefect = httpx.Client(base_url=f"{started['prefect_url']}/api", timeout=60)
            assert "already running" in project.fullcycle("up", ok=False).stderr

            rows = customers(1500, 1).with_columns(FLIPPED)
            before = api.post("/predict", json=rows.drop("churned").to_dicts()).json()
            labels = [
                {"prediction_id": answer["prediction_id"], "label": label}
                for answer, label in zip(before["predictions"], rows["churned"], strict=True)
            ]
            assert api.post("/feedback", json=labels).json()["accepted"] == 1500

            [server] = [p for p in processes_in(project.root) if "serve" in p.info["cmdline"]]
            server.kill()

            def events():
                token = prefect.get("/csrf-token", params={"client": "test"}).json()["token"]
                headers = {"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "test"}
                wanted = {"filter": {"event": {"prefix": ["fullcycle."]}}}
                found = prefect.post("/events/filter", json=wanted, headers=headers).json()
                return [each["event"] for each in found["events"]]

            eventually(lambda: "fullcycle.retrain.promoted" in events())
            assert "fullcycle.alert.opened" in events()
            assert events().count("fullcycle.retrain.started") == 1
            assert (project.root / "labelled_traffic.dvc").exists()
            after = api.post("/predict", json=rows.drop("churned").to_dicts()).json()
            assert after["model_version"] != before["model_version"]
            assert (
                rows["churned"] == pl.DataFrame(after["predictions"])["prediction"]
            ).mean() > 0.7
            assert prefect.post("/events/filter", json={}).status_code == 403
        finally:
            up.terminate()
    assert up.returncode == 0
    assert processes_in(project.root) == []


def test_a_part_that_cannot_start_is_named_and_nothing_is_left(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = project.fullcycle("up", "--port", port, "--prefect-port", 0, ok=False).stderr
    assert "Choose another --port" in said
    assert processes_in(project.root) == []
