"""Faults under load. The seed fixes their order and the pauses between them, though not what each one interrupts."""

import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from tests.harness.plant_load import Feed, Jobs, Uploads
from tests.harness.service import Service

LEASE_SECONDS = 2


def kill_a_worker(service, chance):
    with suppress(psutil.NoSuchProcess):
        chance.choice(service.workers()).kill()


def freeze_a_worker(service, chance):
    """Sometimes for less than its lease, sometimes for more."""
    worker, seconds = chance.choice(service.workers()), chance.uniform(0.1, 2 * LEASE_SECONDS)
    with suppress(psutil.NoSuchProcess):
        worker.suspend()
        time.sleep(seconds)
        worker.resume()


def kill_the_api(service, chance):
    """With its workers, or alone, so that they are left to notice."""
    serve = service.processes["serve"]
    if chance.random() < 0.5:
        serve.kill()
    else:
        serve.handle.kill()
        serve.handle.wait()


def restart_redis(service, chance):
    service.redis.stop()
    time.sleep(chance.uniform(0, 1))


def restart_postgres(service, chance):
    """In good order, or as in a crash."""
    service.postgres.stop(chance.choice([signal.SIGINT, signal.SIGQUIT]))
    time.sleep(chance.uniform(0, LEASE_SECONDS))


def fault_run(folder, postgres, faults, seed=0):
    """Counts of what was done. It raises AssertionError if anything was lost, repeated or wrong."""
    kinds = [kill_a_worker, freeze_a_worker, kill_the_api]
    kinds += [restart_redis, restart_postgres] if postgres else []
    chance, done = random.Random(seed), threading.Event()
    plan = [kinds[place % len(kinds)] for place in range(faults)]
    chance.shuffle(plan)

    def work(client):
        try:
            while not done.wait(client.pause):
                client.step()
        finally:
            done.set()

    with Service(folder, postgres, workers=2, lease_seconds=LEASE_SECONDS) as service:
        api = service.api
        clients = [Uploads(api, seed), Jobs(api), Feed(api, seed), Feed(api, seed + 1)]
        with ThreadPoolExecutor(len(clients)) as threads:
            working = [threads.submit(work, client) for client in clients]
            try:
                for fault in plan:
                    if done.wait(chance.uniform(0.3, 1.5)):
                        break
                    fault(service, chance)
                    service.start()
            finally:
                done.set()
        for one in working:
            one.result()
        counts = Counter(faults=faults)
        for client in clients:
            counts.update(client.check())
        return counts
