"""The body: the task, motion steps and safety, over any differential-drive base."""
