# Shows that our ACER learns, with its defaults.
seeds: 3
environments:
  CartPole:
    id: CartPole-v1
    steps: 100000
    solved: {mean_return: 475, episodes: 5}
algorithms:
  acer:
