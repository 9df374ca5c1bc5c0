"""The server's messages that are not frames."""

import json
import math

from fusewire.agent_api.server.match import HostedMatch
from fusewire.agent_api.server.members import Claim
from fusewire.agent_api.server.settings import RoomSettings
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import API_VERSION, SessionError, Setup


def setup_message(setup: Setup, *, layout: bool) -> pb.Setup:
    message = pb.Setup(facts_json=json.dumps(setup.facts))
    if setup.floor_plan and layout:
        plan, heights = message.floor_plan, setup.floor_plan.heights
        plan.cell_cm, (plan.rows, plan.columns) = setup.floor_plan.cell, heights.shape
        plan.heights_cm.extend(heights.ravel().tolist())
    return message


def welcome_for_anyone(settings: RoomSettings, match: HostedMatch) -> pb.PlayResponse:
    """Make all of the Welcome but the seats and their token."""
    spec = match.spec
    rules = pb.Rules(
        seats=match.settings.seats,
        realtime=settings.realtime,
        tick_rate=spec.tick_rate,
        step=match.step,
        deadline_ms=0 if settings.realtime else math.ceil(settings.deadline * 1000),
        motor_model=settings.motor,
    )
    welcome = pb.Welcome(
        api_version=API_VERSION,
        wire_version=spec.schema.wire_version,
        game=spec.key,
        layout_version=spec.schema.layout_version,
        behaviour_version=spec.behaviour_version,
        room=settings.name,
        rules=rules,
        schema_json=spec.schema.to_json(),
        setup=setup_message(match.game.setup(), layout=settings.layout),
    )
    return pb.PlayResponse(welcome=welcome)


def welcome(for_anyone: pb.PlayResponse, match: HostedMatch, claim: Claim | None) -> pb.PlayResponse:
    response = pb.PlayResponse()
    response.CopyFrom(for_anyone)
    if claim:
        response.welcome.resume_token = claim.token
        response.welcome.rules.motor_model = claim.seats[0] in match.settings.motor_seats
        for seat in claim.seats:
            response.welcome.seats.add(
                seat=seat,
                team=match.team_of(seat),
                seed=match.seed_for(seat, claim.earlier_holders[seat]),
            )
    return response


def result(match: HostedMatch) -> pb.PlayResponse:
    outcome = match.game.outcome()
    message = pb.Result(
        score=outcome.score,
        placements=[pb.Placement(seats=seats) for seats in outcome.placements],
        ticks=match.game.tick,
        state_hash=match.state_hash(),
        details_json=json.dumps(outcome.details),
    )
    return pb.PlayResponse(result=message)


def goodbye(error: SessionError) -> pb.PlayResponse:
    assert error.code
    return pb.PlayResponse(goodbye=pb.Goodbye(code=f"ERROR_CODE_{error.code.name}", detail=error.detail))
