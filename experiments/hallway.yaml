# From pixels. Without a display, MiniWorld needs EGL: apt install libegl1 libglu1-mesa.
seeds: 3
environments:
  Hallway:
    id: MiniWorld-Hallway-v0
    steps: 20000
    solved: {mean_return: 0.9, episodes: 20}
algorithms: [default]
