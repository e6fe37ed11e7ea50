"""Commands that run on this machine, and need no server to talk to."""

from pathlib import Path
from typing import Annotated

import typer

from softsense.cli.flags import DataDir

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    data_dir: DataDir = None,
    workers: Annotated[int, typer.Option(min=0, help="Embedded workers, if no broker is set.")] = 2,
    demo: Annotated[bool, typer.Option("--demo", help="Run a live sensor on simulated FCC data.")] = False,
    tls_cert: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Serve HTTPS with this PEM file.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Its key, if kept apart.")
    ] = None,
) -> None:
    """Run the API and the workbench. With no broker set, run the workers too."""
    from softsense.cli.server import run_server

    run_server(host, port, data_dir, workers, demo, tls_cert, tls_key)


@commands.command()
def worker(
    workers: Annotated[int, typer.Option(min=1, help="Jobs to run at once.")] = 1,
    check: Annotated[bool, typer.Option("--check", help="Only test that both answer, then exit.")] = False,
) -> None:
    """Train jobs from the configured database and broker."""
    from softsense.cli.workers import check_connections, run_workers

    if check:
        check_connections()
    else:
        run_workers(workers)


@commands.command()
def simulate(
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write to.")],
    days: Annotated[int | None, typer.Option(min=1, max=3660, help="Write minute tags and labs.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    until_now: Annotated[bool, typer.Option("--until-now", help="End now, not in 2025.")] = False,
) -> None:
    """Write simulated FCC stabiliser data.

    That is 276 rows, or with --days, minute tags and 8-hour labs."""
    from softsense.cli.simulated import write_files

    for path in write_files(out, days, seed, until_now):
        print(path)
