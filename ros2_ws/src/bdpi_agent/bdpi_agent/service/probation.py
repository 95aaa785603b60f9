"""Watching a promoted policy's real dockings, beside those of the policy that it replaced."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from statistics import fmean, median, variance

from bdpi_agent.runs.episodes import Episode
from bdpi_agent.runs.policies import History

PROBATION = 50  # dockings
LEVEL = 0.05  # lenient, because going back costs little
SLOWER, SURE, FEWEST_TIMED = 1.1, 2.58, 5
HEADINGS = "Policy", "State", "Docked alone", "Median time", "Evidence"


class Records:
    """Each policy's newest tries at a dock. A try that a person had to correct has failed."""

    def __init__(self, episodes: Iterable[Episode] = ()) -> None:
        self.of: dict[int, deque[Episode]] = defaultdict(lambda: deque(maxlen=PROBATION))
        self._counts: dict[int, int] = defaultdict(int)
        self._newest = 0
        self.add(episodes)

    def add(self, episodes: Iterable[Episode]) -> bool:
        """Take those that are new, and return whether there were any."""
        new = [episode for episode in episodes if episode.episode > self._newest]
        for episode in new:
            self._newest = episode.episode
            if is_judged(episode):
                self.of[episode.policy].append(episode)
                self._counts[episode.policy] += 1
        return bool(new)

    def why_worse(self, policy: int, replaced: int) -> str:
        """How a policy has done worse, or nothing. A later decline is taken to be the robot's."""
        new, old = self.of[policy], self.of[replaced]
        if self._counts[policy] > PROBATION or not (new and old):
            return ""
        failed, before = (sum(not succeeded(e) for e in each) for each in (new, old))
        if _chance(failed, len(new), before, len(old)) < LEVEL:
            return f"it failed {failed} of {len(new)} dockings, against {before} of {len(old)}"
        # A policy that fails less often also completes the hard dockings, which take longer.
        if failed * len(old) >= before * len(new) and (slower := _slowdown(new, old)):
            return f"it took {slower:.0%} longer"
        return ""


def service_record(history: History, episodes: list[Episode]) -> list[tuple[str, ...]]:
    """A row under `HEADINGS` for each policy."""
    rows: list[tuple[str, ...]] = []
    for number, policy in history.policies.items():
        tries = [e for e in episodes if e.policy == number and is_judged(e)]
        times = [episode.seconds for episode in tries if succeeded(episode)]
        state = f"withdrawn, as {policy.withdrawn}" if policy.withdrawn else "replaced"
        state = "in service" if number == history.in_service else state
        figures = f"{len(times)} of {len(tries)}", f"{median(times):.1f} s" if times else ""
        rows.append((str(number), state, *figures, policy.evidence))
    return rows


def is_judged(episode: Episode) -> bool:
    """A request that was cancelled, or a stop, says nothing about the policy."""
    return episode.outcome != "aborted" or not episode.unaided


def succeeded(episode: Episode) -> bool:
    """Whether the policy docked alone."""
    return episode.outcome == "docked" and episode.unaided


def _chance(failed: int, tries: int, failed_before: int, tries_before: int) -> float:
    """Fisher's exact test: the first of two equal policies gets so many failures, or more."""
    total = failed + failed_before
    ways = (
        math.comb(tries, k) * math.comb(tries_before, total - k) for k in range(failed, total + 1)
    )
    return sum(ways) / math.comb(tries + tries_before, total)


def _slowdown(new: Sequence[Episode], old: Sequence[Episode]) -> float:
    """Welch's test on the time over the route's. Zero unless the first are surely slower."""
    paces = [
        [math.log((e.seconds + 1) / (e.route_seconds + 1)) for e in each if _is_timed(e)]
        for each in (new, old)
    ]
    if min(map(len, paces)) < FEWEST_TIMED:
        return 0.0
    change = fmean(paces[0]) - fmean(paces[1])
    error = math.sqrt(sum(variance(each) / len(each) for each in paces))
    return math.expm1(change) if change > max(math.log(SLOWER), SURE * error) else 0.0


def _is_timed(episode: Episode) -> bool:
    return succeeded(episode) and math.isfinite(episode.route_seconds)
