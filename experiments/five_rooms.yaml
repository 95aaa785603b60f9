# PPO has the 2018 paper's tuned settings. No tuned DQN is published, so it has its defaults.
seeds: 3
environments:
  FiveRooms:
    id: bdpi/FiveRooms-v0
    steps: 20000
    solved: {outcome: terminated, count: 9, episodes: 10}
algorithms:
  default: {seeds: 8}
  paper:
  # The 2018 paper's plot of the entropy ends at step 5,000.
  paper of 2018: {use: paper, steps: 5000, set: {batch_size: 512, trust_region: 0.001}}
  bootstrapped_dqn_tuned:
  ppo:
    set: {net_arch: [100], learning_rate: 1e-3, ent_coef: 0.01, n_epochs: 4, n_steps: 500, batch_size: 500}
  dqn:
