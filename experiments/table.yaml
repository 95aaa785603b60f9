# PPO has the 2018 paper's tuned settings. No tuned DQN is published, so it has its defaults.
seeds: 3
environments:
  Table: {id: bdpi/Table-v0, steps: 150000}
algorithms:
  default: {seeds: 8}
  paper: {steps: 60000} # these four take about 10 ms a step; raise their caps if you have the time
  paper with noise: {use: paper, steps: 40000, set: {noise: 0.05}}
  mimic: {steps: 40000}
  abcdqn: {steps: 40000}
  bootstrapped_dqn_tuned:
  ppo:
    set: {net_arch: [100], learning_rate: 1e-3, ent_coef: 0.01, n_epochs: 4, n_steps: 500, batch_size: 500}
  dqn:
  acer:
