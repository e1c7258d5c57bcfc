"""Threads and forks."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

import numpy as np
import pytest
import underfoot
from harness import X0, Y0, Z0, ground_at, served
from numpy.testing import assert_allclose

X, Y = np.random.default_rng(3).uniform(130, 1024, (2, 5000)) + [[X0], [Y0]]


def check_heights(cursor: underfoot.Cursor) -> None:
    assert_allclose(cursor.query(X, Y).z, ground_at(X, Y), rtol=0, atol=1e-6)
    assert_allclose([cursor.query(x, y).z for x, y in zip(X[:50], Y[:50])],
                    ground_at(X[:50], Y[:50]), rtol=0, atol=1e-6)


def in_forked_child(check: Callable[[], None]) -> None:
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_another_thread_runs_during_a_query(site: Path, small: str) -> None:
    terrain = underfoot.open(site, memory=small)
    x, y = np.tile(X, 200), np.tile(Y, 200)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The GIL now changes hands only where it is released.
    try:
        with ThreadPoolExecutor(1) as pool:
            query = pool.submit(lambda: terrain.query(x, y, fields=["z"]))
            loads_seen = set()
            while not query.done():
                loads_seen.add(terrain.health().pages_loaded)
    finally:
        sys.setswitchinterval(interval)
    assert loads_seen - {0, terrain.health().pages_loaded}


def test_threads_share_a_terrain_that_one_of_them_closes(site: Path, small: str) -> None:
    terrain = underfoot.open(site, memory=small)
    all_running = threading.Barrier(5, timeout=120)

    def work() -> None:
        check_heights(terrain)
        all_running.wait()
        with pytest.raises(ValueError, match="is closed"):
            while True:
                check_heights(terrain)

    with ThreadPoolExecutor(4) as pool:
        workers = [pool.submit(work) for _ in range(4)]
        try:
            all_running.wait()
            check_heights(terrain)
        finally:
            terrain.close()
        for worker in workers:
            worker.result()


def test_a_child_goes_on_alone_though_a_thread_was_querying(site: Path, small: str) -> None:
    terrain = underfoot.open(site, memory=small)
    terrain.weather(0.5)
    stop = threading.Event()

    def keep_querying() -> None:
        while not stop.is_set():
            terrain.query(X, Y)

    def check() -> None:
        check_heights(terrain)
        assert terrain.hazards().wetness == 0.5 and terrain.weather(1).generation == 2

    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_querying)
        try:
            for _ in range(3):
                in_forked_child(check)
        finally:
            stop.set()
    assert terrain.generation == 1


def test_an_attached_child_is_another_vehicle(site: Path, small: str) -> None:
    with served(site, "--memory", small) as name, underfoot.attach(name) as terrain:
        cursor = terrain.cursor((X0, Y0, Z0))
        cursor.wait(8, 16, 5, timeout=60)
        terrain.weather(0.5)

        def check() -> None:
            cursor.wait(800, 400, 5, timeout=60)
            assert (cursor.query(800, 400).z, terrain.health().cursors) == (125, 2)
            terrain.weather(1)
            terrain.close()

        in_forked_child(check)
        assert cursor.counters().queries == 0
        assert (cursor.query(8, 16).z, terrain.hazards().wetness) == (2, 1)


def test_a_real_time_child_has_no_loader_and_says_so(site: Path, small: str) -> None:
    terrain = underfoot.open(site, memory=small, realtime=True)
    terrain.wait(X0 + 8, Y0 + 16, 5, timeout=60)

    def check() -> None:
        assert not terrain.health().loader_alive
        assert terrain.query(X0 + 8, Y0 + 16).status == 0
        s = terrain.query(X, Y)
        assert np.any(s.status == underfoot.Status.COARSE)
        assert np.all(abs(s.z - ground_at(X, Y)) <= s.error + 1e-6)
        check_heights(underfoot.open(site))

    in_forked_child(check)
    assert terrain.health().loader_alive
