# The default preset, untuned, against `paper` after as many steps and DQN after five times as many.
# DQN's settings are those of RL Baselines3 Zoo (Raffin and others), hyperparams/dqn.yml.
seeds: 3
environments:
  CartPole:
    id: CartPole-v1
    steps: 6000
    min_steps: 6000
    solved: {mean_return: 475, episodes: 5}
    changes:
      dqn:
        set:
          learning_rate: 2.3e-3
          batch_size: 64
          buffer_size: 100000
          target_update_interval: 10
          train_freq: 256
          gradient_steps: 128
          exploration_steps: 8000
          exploration_final_eps: 0.04
  Acrobot:
    id: Acrobot-v1
    steps: 6000
    min_steps: 6000
    solved: {mean_return: -100, episodes: 10}
    changes:
      dqn:
        set:
          learning_rate: 6.3e-4
          buffer_size: 50000
          learning_starts: 0
          target_update_interval: 250
          gradient_steps: -1
          exploration_steps: 12000
          exploration_final_eps: 0.1
  MountainCar:
    id: MountainCar-v0
    steps: 6000
    min_steps: 6000
    solved: {mean_return: -110, episodes: 10}
    changes:
      dqn:
        set:
          learning_rate: 4e-3
          buffer_size: 10000
          gamma: 0.98
          target_update_interval: 600
          train_freq: 16
          gradient_steps: 8
          exploration_steps: 24000
          exploration_final_eps: 0.07
algorithms:
  default:
  paper:
  dqn:
    steps: 30000
    set: {net_arch: [256, 256], batch_size: 128, learning_starts: 1000}
