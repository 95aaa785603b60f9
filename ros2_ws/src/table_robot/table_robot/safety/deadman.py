"""The dead-man input, which a gamepad and any number of publishers may hold."""

from collections.abc import Callable, Hashable

RELEASED_AFTER = 0.2  # seconds without word from a source


class Deadman:
    """No source can talk over another that lets go, by saying so or by falling silent.

    After anyone has let go it takes a new press, so a source that is stuck cannot drive on alone.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._sources: dict[Hashable, tuple[bool, float]] = {}  # what each said last, and when
        self._pressed_anew = False

    @property
    def held(self) -> bool:
        """Whether the robot may move."""
        self._forget_the_silent()
        return self._pressed_anew and all(pressed for pressed, _ in self._sources.values())

    def hear(self, pressed: bool, source: Hashable) -> None:
        """A press has to be said again and again."""
        self._forget_the_silent()
        was_pressed = source in self._sources and self._sources[source][0]
        if not (pressed and was_pressed):
            self._pressed_anew = pressed
        self._sources[source] = pressed, self._clock()

    def _forget_the_silent(self) -> None:
        for source, (pressed, heard_at) in list(self._sources.items()):
            if self._clock() - heard_at > RELEASED_AFTER:
                del self._sources[source]
                self._pressed_anew &= not pressed
