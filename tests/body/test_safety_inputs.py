"""Stop inputs, the dead-man and gamepads, each with several sources."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_robot.control.gamepad import Gamepads, Wish, read_gamepad
from table_robot.safety.deadman import Deadman
from table_robot.safety.stops import StopInput
from table_robot.task.file import load_task

A, B, C = (frozenset([name]) for name in (b"a", b"b", b"c"))
EVERYTHING = Wish(True, 2, True)


def stopped_by(senders, present):
    stop = StopInput()
    stop.see(present)
    assert stop.hear(True, senders)
    return stop


@given(st.lists(st.tuples(st.sampled_from([A, B, C]), st.booleans())), st.booleans())
def test_a_stop_is_on_while_any_publishers_last_word_is_true(messages, senders_are_named):
    stop, last_words = StopInput(), {}
    stop.see(A | B | C)
    for sender, on in messages:
        last_words[sender] = on
        stop.hear(on, sender if senders_are_named else A | B | C)
        assert stop.on >= any(last_words.values())
        assert stop.on == any(last_words.values()) or not senders_are_named


def test_the_stop_of_a_publisher_that_has_gone_is_cleared_only_by_a_later_one():
    stop = stopped_by(A, A)
    stop.see(A | B)
    stop.see(B)
    stop.hear(False, B)
    assert stop.on
    stop.see(B | C)
    stop.hear(False, C)
    assert not stop.on


@pytest.mark.parametrize(
    ("senders", "present", "cleared"), [(A, A | B, False), (A, B, True), (A | B, A | B, True)]
)
def test_a_reset_clears_only_what_no_publisher_can(senders, present, cleared):
    stop = stopped_by(senders, A | B)
    stop.see(present)
    assert stop.needs_reset == cleared
    stop.reset()
    assert stop.on != cleared


def test_a_publisher_is_unheard_until_a_message_is_known_to_be_its_own():
    stop = StopInput()
    stop.see(A | B)
    stop.hear(False, A)
    stop.reset()
    assert stop.unheard == B
    stop.hear(False, A | B)
    assert stop.unheard == B
    stop.reset()
    assert not stop.unheard


@pytest.fixture
def inputs():
    """A dead-man with gamepads on it. `steps` holds what they have asked for."""
    made = SimpleNamespace(now=0.0, steps=[])
    made.deadman = Deadman(lambda: made.now)
    made.pads = Gamepads(lambda: made.now, made.steps.append, made.deadman.hear)
    return made


def held_while(inputs, **sources):
    """Whether it is held after each round, of half a second of these sources saying this."""
    held = []
    for _ in range(10):
        inputs.now += 0.05
        for source, pressed in sources.items():
            inputs.deadman.hear(pressed, source)
        held.append(inputs.deadman.held)
    return held


def test_no_source_holds_the_dead_man_over_one_that_says_false(inputs):
    assert not any(held_while(inputs, switch=False, stuck=True))
    assert all(held_while(inputs, switch=True, stuck=True))


def test_after_a_source_has_fallen_silent_it_takes_a_new_press(inputs):
    assert all(held_while(inputs, switch=True, stuck=True))
    assert not any(held_while(inputs, stuck=True)[5:])
    assert all(held_while(inputs, stuck=True, another=True))


@pytest.mark.parametrize("stamps", [[20], [18, 19, 20], [0]], ids=["last", "loop", "erased"])
def test_a_pad_whose_stamps_stop_advancing_holds_nothing(inputs, stamps):
    for stamp in range(1, 21):
        inputs.pads.hear(EVERYTHING, stamp, A)
    assert inputs.deadman.held
    assert inputs.steps == [2] * 19  # the first could have been frozen already
    for stamp in stamps * 50:
        inputs.now += 0.05
        inputs.pads.hear(EVERYTHING, stamp, A)
        assert inputs.now < 0.21 or not inputs.deadman.held
    assert len(inputs.steps) == 19


def test_a_pad_without_stamps_steers_but_is_no_dead_man(inputs):
    for _ in range(3):
        inputs.pads.hear(EVERYTHING, 0, A)
    assert (inputs.steps, inputs.deadman.held) == ([2] * 3, False)


def test_letting_go_counts_whatever_its_stamp_and_an_idle_pad_changes_nothing(inputs):
    idle = Wish(False, 1, False)
    for stamp in (1, 2, 3):
        inputs.pads.hear(EVERYTHING, stamp, A)
        inputs.pads.hear(idle, 100 + stamp, B)
    assert (inputs.steps, inputs.deadman.held) == ([2, 2], True)
    inputs.pads.hear(idle, 3, A)
    assert (inputs.steps[-1], inputs.deadman.held) == (None, False)


@pytest.mark.parametrize(
    ("axes", "buttons", "shoulders"),
    [(8, 11, (4, 5)), (8, 13, (4, 5)), (6, 21, (9, 10)), (6, 15, (9, 10)), (6, 17, (9, 10))],
    ids=["joy xbox", "joy ps4", "game_controller", "game_controller, old SDL", "joy ps5 by SDL"],
)
def test_only_the_shoulder_buttons_count(axes, buttons, shoulders):
    task = load_task()
    for button in range(buttons):
        wish = read_gamepad(task, [0.0] * axes, [int(n == button) for n in range(buttons)])
        assert (wish.takes_over, wish.deadman) == (button == shoulders[0], button == shoulders[1])
