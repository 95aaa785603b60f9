"""The state of one stop input, such as `estop`, on which several nodes may publish."""

Publishers = frozenset[bytes]  # their ids in the ROS graph


class StopInput:
    """A `true` stands until the publisher that said it says `false`.

    A publisher that has gone cannot do that, so one that appears after it may: the same node
    restarted, or a person's next `ros2 topic pub`. Each message comes with the publishers that
    may have sent it, which is more than one where ROS does not name the sender.
    """

    def __init__(self) -> None:
        self._present = Publishers()
        self._stops: dict[Publishers, Publishers] = {}  # who said true, and who was there with them
        self._heard = self._perhaps_heard = Publishers()

    @property
    def on(self) -> bool:
        """Whether any `true` stands."""
        return bool(self._stops)

    @property
    def unheard(self) -> Publishers:
        """The publishers that are not known to have said anything."""
        return self._present - self._heard

    @property
    def needs_reset(self) -> bool:
        """Whether there is something that only `reset` or a new publisher can clear."""
        return bool(self.unheard & self._perhaps_heard) or not all(
            map(self._can_take_back, self._stops)
        )

    def see(self, present: Publishers) -> None:
        """Note who publishes on the topic now."""
        self._present = present
        for senders in self._stops:
            if senders & present:
                self._stops[senders] |= present

    def hear(self, on: bool, senders: Publishers) -> bool:
        """Take a message, and return whether it is a new stop."""
        self._perhaps_heard |= senders
        if len(senders) == 1:
            self._heard |= senders
        if on:
            new = senders not in self._stops
            self._stops[senders] = self._stops.get(senders, senders) | self._present
            return new
        for stopped, bystanders in list(self._stops.items()):
            own = stopped == senders and len(senders) == 1
            if own or not (stopped & self._present or senders & bystanders):
                del self._stops[stopped]
        return False

    def reset(self) -> None:
        """A person vouches for what no publisher can: stops whose sender is gone or unknown."""
        self._heard |= self._perhaps_heard
        self._stops = {s: others for s, others in self._stops.items() if self._can_take_back(s)}

    def _can_take_back(self, senders: Publishers) -> bool:
        return len(senders) == 1 and senders <= self._present
