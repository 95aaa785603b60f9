# PPO has the 2018 paper's tuned settings. No tuned DQN is published, so it has its defaults.
# The slow algorithms stop early: at 12 ms an update, 150,000 steps take half an hour a run.
seeds: 3
environments:
  Table: {id: bdpi/Table-v0, steps: 150000}
algorithms:
  default: {seeds: 8}
  paper: {steps: 30000}
  paper with noise: {use: paper, steps: 30000, set: {noise: 0.05}}
  mimic: {steps: 30000}
  abcdqn: {steps: 30000}
  bootstrapped_dqn:
  bootstrapped_dqn_tuned: {steps: 30000}
  ppo:
    set: {net_arch: [100], learning_rate: 1e-3, ent_coef: 0.01, n_epochs: 4, n_steps: 500, batch_size: 500}
  dqn:
