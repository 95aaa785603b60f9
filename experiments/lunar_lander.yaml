# The baselines' settings are those of RL Baselines3 Zoo (Raffin and others). Its PPO runs 16 copies of
# the environment for 1,024 steps each, which is one rollout of 16,384 here.
seeds: 3
environments:
  LunarLander:
    id: LunarLander-v3
    steps: 100000
    solved: {mean_return: 200, episodes: 20}
algorithms:
  default: {seeds: 8}
  paper: {seeds: 1, steps: 30000, set: {hidden: 256}}
  dqn:
    set:
      net_arch: [256, 256]
      learning_rate: 6.3e-4
      batch_size: 128
      buffer_size: 50000
      learning_starts: 0
      target_update_interval: 250
      gradient_steps: -1
      exploration_steps: 12000
      exploration_final_eps: 0.1
  ppo:
    set: {n_steps: 16384, gae_lambda: 0.98, gamma: 0.999, n_epochs: 4, ent_coef: 0.01}
