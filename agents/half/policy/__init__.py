"""The network that PPO trains for WWII 1/2, and its inputs."""
