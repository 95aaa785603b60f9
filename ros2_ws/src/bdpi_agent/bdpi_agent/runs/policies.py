"""The policies that have been in service in a run, and which of them drives."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, model_validator

from bdpi.learner import Learner
from bdpi.storage import archive, state
from bdpi_agent.runs import layout
from table_robot.settings.validation import explain
from table_robot.task.file import AnyTask


class Policy(BaseModel):
    """One that drives, or once did. They are numbered from 1."""

    model_config = ConfigDict(extra="forbid")

    replaced: int | None = None  # the policy that it proved itself against
    evidence: str
    withdrawn: str = ""  # why
    restored: bool = False  # a person chose it, so it is not on probation


class History(BaseModel):
    """The content of `history.json`."""

    model_config = ConfigDict(extra="forbid")

    in_service: int
    policies: dict[int, Policy]
    learnt_at: int = Field(ge=0)  # the run's episodes when the last round of learning began
    practised: int = Field(ge=0)  # the checkpoint's updates when it was last taken up
    news: str = ""  # what happened last

    @model_validator(mode="after")
    def _is_whole(self) -> "History":
        named = {self.in_service, *(p.replaced for p in self.policies.values() if p.replaced)}
        if missing := named - set(self.policies):
            raise ValueError(f"policy {min(missing)} is not listed")
        return self

    @property
    def current(self) -> Policy:
        """The one in service."""
        return self.policies[self.in_service]


def as_model(learner: Learner, task: AnyTask | None) -> archive.Archive:
    """A model that names its task, so that `bdpi eval` needs none."""
    model = state.capture(learner, training=False)
    model.about["task"] = task and task.model_dump(mode="json")
    return model


class Policies:
    """Any process may change them. A crash at any moment leaves a whole policy in service."""

    def __init__(self, run: Path) -> None:
        self.folder = run / layout.POLICIES
        self.candidate = self.folder / "candidate.safetensors"  # what the next round goes on from
        self._history = self.folder / "history.json"

    def exist(self) -> bool:
        """Whether the run has ever served."""
        return self._history.exists()

    def path(self, number: int) -> Path:
        """A policy's model."""
        return self.folder / f"{number}.safetensors"

    def read(self) -> History:
        """How things stand."""
        try:
            return History.model_validate_json(self._history.read_text("utf-8-sig", "replace"))
        except ValueError as error:
            raise ValueError(f"{self._history} is damaged: {explain(error)}") from error

    def begin(self, model: archive.Archive, episodes: int, updates: int) -> None:
        """Put the first policy into service."""
        if self.path(2).exists():
            raise ValueError(f"{self._history} is missing")
        archive.write(self.path(1), model)
        first = {1: Policy(evidence="the run began to serve with it")}
        self._write(History(in_service=1, policies=first, learnt_at=episodes, practised=updates))

    @contextmanager
    def editing(self) -> Iterator[History]:
        """The history, which no other process changes meanwhile, and which is then stored."""
        handle = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX)
            yield (history := self.read())
            self._write(history)
        finally:
            os.close(handle)

    def promote(self, history: History, model: archive.Archive, evidence: str) -> None:
        """While `editing`, put a new policy into service."""
        number = max(history.policies) + 1
        archive.write(self.path(number), model)
        history.policies[number] = Policy(replaced=history.in_service, evidence=evidence)
        history.in_service, history.news = number, f"policy {number} is promoted: {evidence}"

    def go_back(self, history: History, number: int, why: str) -> None:
        """While `editing`, withdraw the policy in service and what was learnt from it."""
        archive.read(self.path(number))  # it must be whole
        history.news = f"policy {number} is back in place of {history.in_service}: {why}"
        history.current.withdrawn, history.in_service = why, number
        history.current.withdrawn = ""
        self.candidate.unlink(missing_ok=True)

    def restore(self, number: int | None = None) -> History:
        """Go back to this policy, or to the one that the policy in service replaced."""
        with self.editing() as history:
            if not (number := number or history.current.replaced):
                raise ValueError("policy 1 is in service, and there is none before it")
            if number not in history.policies:
                raise ValueError(
                    f"there is no policy {number}: the last is {len(history.policies)}"
                )
            if number == history.in_service:
                raise ValueError(f"policy {number} is in service already")
            self.go_back(history, number, "a person asked for that")
            history.current.restored = True
        return history

    def _write(self, history: History) -> None:
        archive.write_atomically(self._history, history.model_dump_json(indent=2).encode())
