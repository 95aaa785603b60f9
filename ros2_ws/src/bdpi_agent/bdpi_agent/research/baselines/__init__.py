"""PPO and DQN from Stable-Baselines3, and ACER, learning into the same run folders as BDPI."""
