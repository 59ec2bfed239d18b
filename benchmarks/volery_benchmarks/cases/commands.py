"""`volery case`. It is loaded for every command, so each case is imported only when it runs."""

from pathlib import Path
from typing import Annotated, Any

import typer

from volery.cli.fitting import (
    TestShare,
    TimeColumn,
    Where,
    reading_options,
    show,
    trial_options,
    with_options,
)

app = typer.Typer(
    help="Run a paper's application on your file, or on a simulation.", no_args_is_help=True
)

File = Annotated[Path | None, typer.Argument(help="Your data. Without it, a simulation is used.")]
Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="[default: by its usual names]")]


@app.command()
@with_options(trial=trial_options("river"), hints=reading_options)
def river(
    trial: Any,
    hints: Any,
    file: File = None,
    level: Column = None,
    area: Column = None,
    velocity: Column = None,
    discharge: Column = None,
    time: TimeColumn = None,
    where: Where = None,
    test_share: TestShare = 0.3,
    group_hours: Annotated[
        float, typer.Option(help="The length of a time group for repairs; 0 repairs nothing.")
    ] = 3.0,
    grid: Annotated[bool, typer.Option(help="Tabulate error by population and iterations.")] = True,
) -> None:
    """Discharge from water level, area and velocity, by MSSA-BP."""
    from volery_benchmarks.cases.river import River

    named = {"level": level, "area": area, "velocity": velocity, "discharge": discharge}
    case = River(named, time, where or (), test_share, group_hours, grid)
    show(case.run(file, hints, trial))


@app.command("sea-level")
@with_options(trial=trial_options("sea-level"), hints=reading_options)
def sea_level(
    trial: Any,
    hints: Any,
    file: File = None,
    lags: Annotated[int, typer.Option(help="Earlier months that are inputs.")] = 12,
    train: Annotated[int, typer.Option(help="Months to train on.")] = 200,
    test: Annotated[int, typer.Option(help="Latest months to test on.")] = 100,
    ahead: Annotated[int, typer.Option(help="Months to forecast.")] = 12,
    keep_flagged: Annotated[
        bool, typer.Option("--keep-flagged", help="Use months that PSMSL flags for attention.")
    ] = False,
) -> None:
    """Next month's mean sea level from a PSMSL monthly file, by SSPSO-BP."""
    from volery_benchmarks.cases.sea_level import SeaLevel

    show(SeaLevel(lags, train, test, ahead, keep_flagged).run(file, hints, trial))


def _alarm(
    threshold: Annotated[float, typer.Option(help="Level 2: imbalance, in % of inflow.")] = 2.0,
    factor: Annotated[float, typer.Option(help="Level 3 at once: times the threshold.")] = 2.0,
    warn_after: Annotated[float, typer.Option(help="Level 3: seconds over the threshold.")] = 30.0,
    alarm_after: Annotated[float, typer.Option(help="Level 4: seconds at level 3.")] = 60.0,
) -> Any:
    from volery_benchmarks.cases.pipeline import AlarmRule

    return AlarmRule(threshold, factor, warn_after, alarm_after)


@app.command()
@with_options(alarm=_alarm, trial=trial_options("leak"), hints=reading_options)
def leak(
    alarm: Any,
    trial: Any,
    hints: Any,
    file: File = None,
    inlet_pressure: Column = None,
    outlet_pressure: Column = None,
    inlet_flow: Column = None,
    outlet_flow: Column = None,
    target: Column = None,
    features: Annotated[
        list[str] | None, typer.Option(metavar="A,B,C", help="Inputs that are ready as they are.")
    ] = None,
    group: Column = None,
    time: TimeColumn = None,
    test_share: TestShare = 0.3,
    extra_units: Annotated[int, typer.Option(help="a, in √(inputs + outputs) + a units.")] = 5,
) -> None:
    """A leak's alarm level from pressure and flow at both ends, by ACO-BP."""
    from volery_benchmarks.cases.leak import Leak

    named = {
        "inlet-pressure": inlet_pressure,
        "outlet-pressure": outlet_pressure,
        "inlet-flow": inlet_flow,
        "outlet-flow": outlet_flow,
    }
    case = Leak(named, target, features or (), group, time, test_share, extra_units, alarm)
    show(case.run(file, hints, trial))
