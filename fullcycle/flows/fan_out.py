"""Dask's workers as a flow uses them: prefect-dask makes each piece of work a task run."""

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect_dask.client import PrefectDaskClient

from fullcycle.cluster.workers import Workers, work


class TrackedWorkers(Workers):
    client_type = PrefectDaskClient
    task = staticmethod(task(name="step", cache_policy=NO_CACHE, persist_result=False)(work))
