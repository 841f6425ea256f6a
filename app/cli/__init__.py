"""The `intentscope` command. Each command imports what it needs as it runs, so that `--help` is instant."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.errors import InvalidError, RefusalError
from models.errors import ModelError

if TYPE_CHECKING:
    from intentscope import Client

cli = typer.Typer(
    help="Discover the intents in conversation logs, and classify live utterances into them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

File = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A conversation log, in any supported format.")]
DataDir = Annotated[Path | None, typer.Option(help="Where the database and the models are kept.", show_default=False)]
Url = Annotated[str | None, typer.Option(help="Use the service at this address instead of a local one.")]
ApiKey = Annotated[str | None, typer.Option(envvar="INTENTSCOPE_API_KEY", help="The key for --url.")]
Method = Annotated[str | None, typer.Option(help="neighbors (the default), cocoid or cdac_plus.")]
Encoder = Annotated[str | None, typer.Option(help="auto (the default), fast, accurate, multilingual or bert.")]
Options = Annotated[list[str] | None, typer.Option("--option", "-o", help="A reader option, such as text_column=body.")]
Params = Annotated[str | None, typer.Option(help="The method's parameters, as JSON.")]


@cli.command()
def serve(
    host: Annotated[str | None, typer.Option(help="127.0.0.1 by default. Any but loopback needs an API key.")] = None,
    port: Annotated[int | None, typer.Option(help="8000 by default.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Run the API and the console, with a worker of their own unless a broker is set."""
    from app.cli import serving

    serving.serve(serving.settings_with(host=host, port=port, data_dir=data_dir))


@cli.command()
def worker(
    gpu: Annotated[bool, typer.Option(help="Also take jobs from the gpu queue.")] = False, data_dir: DataDir = None
) -> None:
    """Run jobs for an API that shares this database and artifact storage."""
    from app.cli import serving

    serving.become_worker(serving.settings_with(data_dir=data_dir), ["--gpu"] * gpu)


@cli.command()
def migrate(data_dir: DataDir = None) -> None:
    """Bring the database up to date. `serve` and `worker` also do so as they start."""
    from app.cli import serving

    serving.prepare(serving.settings_with(data_dir=data_dir))


@cli.command()
def download(
    encoders: Annotated[list[str], typer.Argument(help="Names such as fast, accurate or multilingual.")],
    data_dir: DataDir = None,
) -> None:
    """Fetch encoders into artifact storage ahead of time, so that jobs need no model hub."""
    from app.cli import serving

    serving.become_worker(serving.settings_with(data_dir=data_dir), encoders, module="worker.download")


@cli.command()
def discover(
    file: File,
    data_dir: DataDir = None,
    url: Url = None,
    api_key: ApiKey = None,
    method: Method = None,
    encoder: Encoder = None,
    n_intents: Annotated[
        int | None, typer.Option(help="How many intents to find, known and new. Estimated if left out.")
    ] = None,
    granularity: Annotated[Literal["coarser", "normal", "finer"], typer.Option(help="Of the estimate.")] = "normal",
    unit: Annotated[
        Literal["auto", "conversation", "utterance"],
        typer.Option(help="Find each conversation's reasons, or take each row alone."),
    ] = "auto",
    seed: int = 0,
    params: Params = None,
    option: Options = None,
    classify: Annotated[list[str] | None, typer.Option(help="A sentence to classify afterwards.")] = None,
    intents: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file of the intents that you know, by name.")
    ] = None,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Write the report to this HTML file.")] = None,
) -> None:
    """Upload a log, run a job and print the intents. No server need be running."""
    job = _job(
        params, method=method, encoder=encoder, n_intents=n_intents, granularity=granularity, unit=unit, seed=seed
    )
    if report and not os.access(report.parent, os.W_OK):  # Found out now, and not after the job.
        raise InvalidError(f"The report cannot be written to {report.parent}. Choose a folder that exists.")
    with _client(url, api_key, data_dir) as client:
        corpus = client.upload(file, **_reader(option))
        print(f"Read {corpus}", flush=True)
        with corpus.deleted_on_failure():
            if intents:
                corpus.declare(intents)
            model = corpus.discover(progress=sys.stderr.isatty(), **job)
        print(f"\n{model}")
        if intents:
            print(f"\n{model.coverage()}")
        if report:
            print(f"\nWrote the report to {model.report(report)}")
        if classify:
            print(f"\n{model.classify(classify)}")


@cli.command()
def evaluate(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file in which every row has a label.")],
    data_dir: DataDir = None,
    url: Url = None,
    api_key: ApiKey = None,
    method: Method = None,
    encoder: Encoder = None,
    known: Annotated[float, typer.Option(min=0, max=1, help="The share of intents that are known.")] = 0.75,
    labeled: Annotated[float, typer.Option(min=0, max=1, help="The share of their rows that keep a label.")] = 0.1,
    k_given: Annotated[bool, typer.Option(help="Tell the job the true number of intents.")] = False,
    seeds: Annotated[int, typer.Option(min=1, help="The number of runs.")] = 3,
    params: Params = None,
    option: Options = None,
) -> None:
    """Score a method on your own labeled file: hide most labels, discover, and compare."""
    from app.cli import evaluating

    job, protocol = _job(params, method=method, encoder=encoder), evaluating.Protocol(known, labeled, k_given, seeds)
    with _client(url, api_key, data_dir) as client:
        evaluating.evaluate(client, client.upload(file, **_reader(option)), job, protocol)


@contextmanager
def _client(url: str | None, api_key: str | None, data_dir: Path | None) -> Iterator["Client"]:
    from intentscope import Client, IntentscopeError

    try:
        with Client(url, api_key=api_key, data_dir=data_dir) as client:
            yield client
    except IntentscopeError as error:
        raise RefusalError(str(error)) from error


def _reader(options: list[str] | None) -> dict[str, Any]:
    if malformed := [option for option in options or [] if "=" not in option]:
        raise InvalidError(f"A reader option is NAME=VALUE, such as text_column=body, not {malformed[0]!r}.")
    return dict(option.split("=", 1) for option in options or [])


def _job(params: str | None, **options: Any) -> dict[str, Any]:
    import json

    try:
        return options | {"params": json.loads(params or "{}", parse_constant=str)}
    except ValueError as error:
        raise InvalidError(f"""--params must be JSON, such as '{{"epochs": 10}}': {error}.""") from error


def main() -> None:
    try:
        cli()
    except (RefusalError, ModelError) as error:
        sys.exit(f"Error: {error}")
