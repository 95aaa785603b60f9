"""The names of the files in a run folder, beside its checkpoint."""

CONFIG = "config.yaml"
TASK = "task.yaml"
LOG = "experience.log"
EPISODES = "episodes.csv"
TENSORBOARD = "tensorboard"
UNFINISHED = ".creating"  # present until a new run's files are all in place
