import asyncio
import resource
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from fullcycle.monitoring.log import ID, PredictionLog
from fullcycle.monitoring.log.reading import read_new
from fullcycle.params.serve import Serve
from fullcycle.release.registry import Registry
from fullcycle.serving.access import Access
from fullcycle.serving.guard import Guard
from fullcycle.serving.refusal import json_response
from tests.serving.servers import ROW, add_version, eventually, predict, serving


def logged_ids(project):
    return set(read_new(PredictionLog.of(project.workspace), 1).rows[ID])


def test_no_answer_that_was_received_is_lost_to_a_kill(project):
    received = []

    def ask(client):
        with suppress(httpx.TransportError):
            for _ in range(2000):
                received.append(predict(client, ROW)[0]["prediction_id"])

    with ThreadPoolExecutor(6) as threads, serving(project.root, "--workers", "2") as client:
        for _ in range(6):
            threads.submit(ask, client)
        eventually(lambda: len(received) > 200)
    assert len(set(received)) == len(received) and set(received) <= logged_ids(project)


def test_servers_share_a_postgres_log(project, log_url):
    project.set("serve.log_url", log_url)
    with serving(project.root) as one, serving(project.root) as other:
        ids = [predict(client, ROW)[0]["prediction_id"] for client in (one, other)]
        labels = [{"prediction_id": each, "label": "no"} for each in ids]
        assert one.post("/feedback", json=labels).json()["accepted"] == 2
    assert logged_ids(project) == set(ids) and not (project.root / "traffic/log.sqlite").exists()


def test_a_full_disk_is_an_error_and_no_answer_goes_unlogged(project):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    with serving(project.root, limit=limit) as client:
        answers = [client.post("/predict", json=[ROW] * 200) for _ in range(60)]
    # A checkpoint can free some room, so not every later request is refused.
    refused = [each for each in answers if each.status_code != 200]
    assert {(each.status_code, "disk has room" in each.text) for each in refused} == {(503, True)}
    given = [each.json()["predictions"] for each in answers if each.status_code == 200]
    assert {each["prediction_id"] for rows in given for each in rows} == logged_ids(project)


def test_versions_change_under_load_and_a_damaged_one_is_not_taken(project):
    registry, stop, seen = Registry(project.workspace.registry), threading.Event(), []
    second, third = add_version(project, 1), add_version(project, 2)

    def ask(client):
        while not stop.wait(0.005):
            seen.append(client.post("/predict", json=ROW).json().get("model_version"))

    with serving(project.root) as client, ThreadPoolExecutor(1) as threads:
        threads.submit(ask, client)
        try:
            eventually(lambda: seen)
            registry.make_live(second, "promote", "")
            eventually(lambda: seen[-1] == second)
            registry.roll_back("")
            eventually(lambda: seen[-1] == 1)

            history = registry.history()
            history.events.append(history.events[-1].model_copy(update={"version": third}))
            next(registry.bundle(third).glob("*.onnx")).write_bytes(b"damaged")
            history.write(registry.root / "history.json")
            eventually(lambda: client.get("/health").json()["status"] == "degraded")
            assert client.post("/predict", json=ROW).json()["model_version"] == 1
        finally:
            stop.set()
    assert set(seen) == {1, second}


def test_a_server_with_no_model_waits_for_one(project):
    aside = shutil.move(project.workspace.registry, project.root / "aside")
    with serving(project.root) as client:
        assert client.get("/health").status_code == client.get("/openapi.json").status_code == 200
        assert client.get("/ready").status_code == 503
        assert "dvc repro" in client.post("/predict", json=ROW).json()["detail"]
        shutil.move(aside, project.workspace.registry)
        eventually(lambda: client.get("/ready").status_code == 200)


def test_overload_is_refused_without_waiting():
    async def run():
        release = asyncio.Event()

        async def slow(scope, receive, send):
            await release.wait()
            await json_response({})(scope, receive, send)

        transport = httpx.ASGITransport(Guard(slow, Access(), Serve(max_waiting=2)))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            held = [asyncio.create_task(client.post("/")) for _ in range(2)]
            await asyncio.sleep(0.05)
            refused = await client.post("/")
            release.set()
            return [refused, *await asyncio.gather(*held), await client.post("/")]

    assert [each.status_code for each in asyncio.run(run())] == [503, 200, 200, 200]
