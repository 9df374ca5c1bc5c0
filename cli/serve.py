"""`fusewire serve`"""

from typing import Annotated

from typer import Option

from fusewire.cli import options


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 7355,
    game: options.Game = "defusal",
    map_name: options.Map = None,
    seats: options.Seats = None,
    seed: options.Seed = None,
    rounds: options.Rounds = None,
    step: options.Step = 4,
    layout: options.Layout = True,
    motor: options.Motor = True,
    realtime: options.Realtime = True,
    deadline: Annotated[float, Option(help="Seconds that lockstep waits for an answer. 0 waits for ever.")] = 1,
    wait: Annotated[float, Option(help="Seconds to wait for more players, once the first is ready.")] = 10,
) -> None:
    """Host matches for bots that connect, until Ctrl-C."""
    from fusewire.agent_api.server import RoomSettings
    from fusewire.matches.documents import checked
    from fusewire.matches.serving import run_server

    rules: dict[str, object] = {
        "game": game,
        "map": map_name,
        "seats": seats,
        "seed": seed,
        "rounds": rounds,
        "step": step,
    }
    rules |= {"layout": layout, "motor": motor, "realtime": realtime, "deadline": deadline, "wait": wait, "keep": True}
    with options.saying_when_compiling():
        run_server(checked(RoomSettings, rules), port, lambda address: print(f"listening on {address}", flush=True))
