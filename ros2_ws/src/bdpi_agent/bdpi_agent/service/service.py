"""Keeping a proven policy in service, within the agent's process."""

import subprocess
import time
from collections.abc import Callable

from bdpi.storage import archive, state
from bdpi_agent.bringup.children import spawn
from bdpi_agent.runs.episodes import read_csv
from bdpi_agent.runs.policies import History, Policies, as_model
from bdpi_agent.runs.run import InService, Run
from bdpi_agent.service.probation import Records
from table_robot.settings.validation import explain

FEWEST_DOCKINGS, LONGEST_GAP = 10, 40  # between two rounds of learning
LOOK_EVERY = 1.0  # seconds


class Service:
    """The run only records its steps. It changes its policy when an episode begins.

    `latency` is the one that the body assumes. `begin_round` is told the run's episodes, and by
    default starts a process.
    """

    def __init__(
        self,
        run: Run,
        latency: float,
        learns: bool,
        begin_round: Callable[[int], None] | None = None,
    ) -> None:
        self._run, self._latency, self._begin_round = run, latency, begin_round or self._spawn
        self.policies, self._records = Policies(run.folder), Records(read_csv(run.folder))
        self._round: subprocess.Popen[bytes] | None = None
        self._began_at, self._looked_at = 0, time.monotonic()
        self.error = ""
        run.learning, run.learns_in_service = False, learns
        self._take_up_checkpoint()
        if learns:  # a crash may have come between a failure and its verdict
            self._watch_probation()
        history = self.policies.read()
        self._news = history.news
        self._offer(history.in_service)
        run.begin_episode()
        print(f"policy {history.in_service} is in service", flush=True)

    def maintain(self) -> None:
        """Call it often, where no command waits."""
        ended = self._records.add(list(self._run.episodes.recent))
        if ended or time.monotonic() - self._looked_at >= LOOK_EVERY:
            self.look(ended)

    def look(self, after_a_docking: bool = False) -> None:
        """Follow the history. Whatever goes wrong, the robot goes on serving."""
        self._looked_at, self.error = time.monotonic(), ""
        try:
            if self._run.learns_in_service and after_a_docking:
                self._watch_probation()
                self._learn_if_due(self.policies.read())
            history = self.policies.read()
            self._offer(history.in_service)
        except (ValueError, OSError) as error:
            self.error = f"the policy in service stays as it is: {explain(error)}"
            return
        if history.news != self._news:
            self._news = history.news
            print(history.news, flush=True)
        if self._round and (self._round.poll() or 0) > 0:
            self.error = "the last round of learning failed, after the error above"

    def close(self) -> None:
        """A round that is cut short is begun again after the next docking."""
        if self._round:
            self._round.kill()
            self._round.wait()

    def _spawn(self, episodes: int) -> None:
        arguments = [str(self._run.folder), str(episodes), str(self._latency)]
        self._round = spawn("bdpi_agent.service.improvement", arguments)

    def _take_up_checkpoint(self) -> None:
        """It is the first policy. What it learns later, in practice, has to prove itself."""
        run, updates = self._run, self._run.learner.updates
        model = as_model(run.learner, run.task)
        if not self.policies.exist():
            self.policies.begin(model, run.episodes.count, updates)
        elif self.policies.read().practised != updates:
            with self.policies.editing() as history:
                archive.write(self.policies.candidate, model)
                history.practised = updates

    def _offer(self, number: int) -> None:
        run = self._run
        if number != run.offered.number:
            path = self.policies.path(number)
            model = state.for_spaces(archive.read(path), run.learner.spaces, path)
            run.offered = InService(number, state.from_model(model, 0, 1, buffer_size=1))

    def _watch_probation(self) -> None:
        seen = self.policies.read()
        number, replaced = seen.in_service, seen.current.replaced
        if not replaced or seen.current.restored:
            return
        if why := self._records.why_worse(number, replaced):
            with self.policies.editing() as history:
                if history.in_service == number:
                    self.policies.go_back(history, replaced, why)

    def _learn_if_due(self, history: History) -> None:
        """Rounds grow rarer, and more so after each promotion that had to be taken back."""
        count, last = self._run.episodes.count, max(history.learnt_at, self._began_at)
        setbacks = sum(p.replaced == history.in_service for p in history.policies.values())
        gap = min(max(last, FEWEST_DOCKINGS), LONGEST_GAP) * 2**setbacks
        has_a_record = len(self._records.of[history.in_service]) >= FEWEST_DOCKINGS
        if (
            count >= last + gap
            and has_a_record
            and not (self._round and self._round.poll() is None)
        ):
            self._began_at = count
            self._begin_round(count)
