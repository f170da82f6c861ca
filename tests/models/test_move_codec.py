from dataclasses import fields, replace

import msgspec
import numpy as np
import pytest

from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, pack_move, unpack_move
from tests.moves import synthetic_moves


def test_every_field_survives():
    [move] = synthetic_moves(1)
    move = replace(move, opponent="Göppingen", formation="5:1", outcome="goal", simulated=True)
    move.defence[3] = np.nan
    move.ball[0] = (-0.3, 20.7)
    data = msgspec.msgpack.encode(pack_move(move))
    again = unpack_move(msgspec.msgpack.decode(data, type=PackedMove))
    for field in fields(Move):
        np.testing.assert_array_equal(getattr(again, field.name), getattr(move, field.name))


@pytest.mark.parametrize(
    "fault", [{"ball": b"1234"}, {"shooter": 7}, {"holder": b"12"}, {"attackers": ["a"] * 5}]
)
def test_parts_that_do_not_fit_are_refused(fault):
    stored = msgspec.structs.asdict(pack_move(synthetic_moves(1)[0]))
    with pytest.raises(msgspec.ValidationError, match="a move's"):
        msgspec.convert(stored | fault, PackedMove)
