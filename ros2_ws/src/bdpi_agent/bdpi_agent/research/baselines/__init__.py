"""PPO and DQN from Stable-Baselines3, learning into the same run folders as BDPI."""
