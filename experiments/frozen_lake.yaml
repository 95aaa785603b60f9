# PPO has the 2018 paper's tuned settings. No tuned DQN is published, so it has its defaults.
seeds: 3
environments:
  FrozenLake:
    id: FrozenLake8x8-v1
    steps: 40000
    solved: {mean_return: 0.6, episodes: 50}
algorithms:
  default: {seeds: 8}
  paper:
  paper with noise: {use: paper, set: {noise: 0.2}}
  mimic:
  abcdqn:
  bootstrapped_dqn_tuned: {seeds: 8}
  ppo:
    set: {net_arch: [100], learning_rate: 1e-3, ent_coef: 0.01, n_epochs: 4, n_steps: 500, batch_size: 500}
  dqn:
  acer:
