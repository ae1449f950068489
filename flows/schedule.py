"""Serves a workspace as a deployment. The server keeps time, and each firing is a new process."""

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

import httpx
from prefect import Flow, State, flow, get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.exceptions import TerminationSignal
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.server.schemas.schedules import CronSchedule
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from proofmill.engine.run import Summary
from proofmill.errors import UserError
from proofmill.flows.command import check_reachable
from proofmill.flows.outcome import interrupted, state_of
from proofmill.toolchain.interrupts import finishes
from proofmill.toolchain.prefect_server import PrefectServer

_POLL_SECONDS = 5
# It is kept out of the flow, which is pickled for each firing.
_STOPPING = threading.Event()
# A firing that meets a run in progress is dropped, so late ones never queue up.
_ONE_AT_A_TIME = ConcurrencyLimitConfig(
    limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
)


def next_firings(cron: str, timezone: str) -> list[datetime]:
    """Return the next three times at which this schedule fires."""
    # Prefect's client cannot work these out, and another library might differ on daylight saving.
    try:
        return list(asyncio.run(CronSchedule(cron=cron, timezone=timezone).get_dates(n=3)))
    except ValueError:
        raise UserError(
            f"'{cron}' is not a cron schedule that ever fires. Give minute, hour, day, month and "
            'weekday in quotes, such as "0 2 * * *" for 02:00 every day.'
        ) from None


def ui_url(server: PrefectServer) -> str:
    configured = None if server.private else get_current_settings().ui_url
    return configured or server.api_url.removesuffix("/api")


def serve(
    run_once: Callable[[], Summary],
    server: PrefectServer,
    *,
    name: str,
    cron: str,
    timezone: str,
    on_ready: Callable[[], None],
    on_crash: Callable[[], None],
) -> None:
    """Call `run_once` at each firing until Ctrl-C or SIGTERM, and then pause the schedule.

    `on_crash` is called if the process of a firing dies.
    """

    async def serving() -> None:
        runner = Runner(
            query_seconds=_POLL_SECONDS, prefetch_seconds=0, limit=None, pause_on_shutdown=False
        )
        deployment_id = await runner.aadd_flow(
            _as_flow(run_once, on_crash),
            name=name,
            schedule=Cron(cron, timezone=timezone),
            concurrency_limit=_ONE_AT_A_TIME,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        try:
            await _clear_killed_run(deployment_id)
            await asyncio.to_thread(on_ready)
            await _poll_until_interrupted(runner)
        except Exception:
            check_reachable()  # A lost server is the likely cause, and has a plainer message.
            raise
        finally:
            await _pause(deployment_id)

    os.environ["PREFECT_API_URL"] = server.api_url  # For the processes of the runs.
    with temporary_settings({PREFECT_API_URL: server.api_url}):
        check_reachable()
        asyncio.run(serving())


async def _poll_until_interrupted(runner: Runner) -> None:
    polling = asyncio.create_task(runner.start())

    async def wait(seconds: float | None = None) -> None:
        await asyncio.wait([polling], timeout=seconds)

    while not (runner.started or polling.done()):  # It sets a signal handler; ours must be last.
        await wait(0.05)
    if not await finishes(wait()):
        _STOPPING.set()
        await runner.astop()
        while not polling.done():  # A run that was just being started escapes the first attempt.
            await runner.cancel_all()
            await wait(0.5)
    await polling


def _as_flow(run_once: Callable[[], Summary], on_crash: Callable[[], None]) -> Flow[[], State[Any]]:
    """Unlike the public flow, this has no parameters, so a server cannot change what it spends."""

    def crashed(flow: object, flow_run: object, state: object) -> None:
        _unless_stopping(on_crash)

    @flow(name="proofmill", persist_result=False, on_crashed=[crashed])
    def scheduled() -> State[Any]:
        """Run what is stale in the workspace."""
        try:
            return state_of(run_once)
        except (KeyboardInterrupt, TerminationSignal):
            return interrupted()

    return scheduled


def _unless_stopping(on_crash: Callable[[], None]) -> None:
    """Prefect also counts as crashed a run that is ended because the schedule is being stopped."""
    if not _STOPPING.is_set():
        on_crash()


async def _clear_killed_run(deployment_id: UUID) -> None:
    """A run that died with its server keeps the one slot, and every firing would be dropped."""
    begun = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": [deployment_id]},
            "state": {"type": {"any_": ["PENDING", "RUNNING"]}},
        }
    )
    async with get_client() as client:
        for run in await client.read_flow_runs(flow_run_filter=begun):
            await client.set_flow_run_state(run.id, Crashed(message="Killed."), force=True)
        if limit := (await client.read_deployment(deployment_id)).global_concurrency_limit:
            free = GlobalConcurrencyLimitUpdate(active_slots=0)
            await client.update_global_concurrency_limit(limit.name, free)


async def _pause(deployment_id: UUID) -> None:
    with suppress(httpx.TransportError):  # A server that is gone fires nothing either.
        async with get_client() as client:
            await client.pause_deployment(deployment_id)
