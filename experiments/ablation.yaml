# The parts of the default preset that docking does not use. benchmarks/learning.py has the rest.
seeds: 3
environments:
  Taxi:
    id: Taxi-v4
    steps: 8000
    min_steps: 8000
    solved: {mean_return: 6, episodes: 50}
  FrozenLake:
    id: FrozenLake8x8-v1
    steps: 15000
    solved: {mean_return: 0.6, episodes: 50}
  Other lake: # from Gymnasium's generate_random_map(10, 0.85, seed=7)
    id: FrozenLake8x8-v1
    arguments:
      desc: [SHFFFHFFFF, FFFFFFHFFH, FFFFFFFHFF, FFFFFFFFFF, FHFFFFFFFH,
             FFFFFFFFHF, FFFFFFFFHF, FFHFFFHHFF, FHFFHFFFFF, FHFFFFFFFG]
      success_rate: 0.8
    steps: 10000
    solved: {mean_return: 0.6, episodes: 50}
algorithms:
  default:
  no shared prior: {use: default, set: {pooling: 0}}
  no tabular model: {use: default, set: {tally: false}}
  temperature 1: {use: default, set: {sharpness: 1}}
