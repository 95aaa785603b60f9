# The default preset's ways of drawing batches, where they matter more than in docking.
seeds: 6
environments:
  CartPole:
    id: CartPole-v1
    steps: 6000
    solved: {mean_return: 475, episodes: 5}
  MountainCar:
    id: MountainCar-v0
    steps: 6000
    solved: {mean_return: -110, episodes: 10}
algorithms:
  default:
  no successes: {use: default, set: {success_share: 0}}
  no recent steps: {use: default, set: {recent_share: 0}}
  no epsilon: {use: default, set: {dither: 0}}
