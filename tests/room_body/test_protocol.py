"""A room's results, as they travel in text."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from table_robot.geometry import Pose
from table_robot.protocol.room_result import RoomResult

NUMBER = st.floats(-1e6, 1e6)
PAIR = st.tuples(NUMBER, NUMBER)
PLAIN = RoomResult(
    np.ones(3, np.float32), np.array([False, True]), 0.5, "desk", Pose(1, 2, 3), *[(0.1, 0.2)] * 3
)


def as_text(result):
    return {key: str(value) for key, value in result.values().items()}


@given(
    st.builds(
        RoomResult,
        arrays(np.float32, 9, elements=st.floats(-2, 2, width=32)),
        arrays(bool, 5).filter(lambda masked: not masked.all()),
        NUMBER,
        st.text(max_size=8),
        st.builds(Pose, NUMBER, NUMBER, NUMBER),
        *(PAIR, PAIR, PAIR, st.booleans(), st.floats(0)),
    )
)
def test_a_result_arrives_exactly_as_it_was_sent(result):
    np.testing.assert_equal(RoomResult.among(as_text(result)), result)


@pytest.mark.parametrize(
    "damage",
    [
        {"masked": "11"},
        {"masked": "0x"},
        {"observation": "AAA"},
        {"observation": "AADAfw=="},  # NaN
        {"reward": "nan"},
        {"goal": "1 2"},
        {"velocity": "inf 0"},
    ],
    ids=str,
)
def test_a_damaged_result_is_refused(damage):
    assert RoomResult.among(as_text(PLAIN)).dock == "desk"
    with pytest.raises(ValueError):
        RoomResult.among(as_text(PLAIN) | damage)
