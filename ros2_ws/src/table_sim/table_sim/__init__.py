"""The PyBullet world, the Gymnasium environments and the simulator node."""

from gymnasium import register

register("bdpi/Table-v0", "table_sim.envs:KinematicEnv")
register("bdpi/TableBullet-v0", "table_sim.bullet_env:BulletEnv")
register(
    "bdpi/WheelchairBullet-v0", "table_sim.bullet_env:BulletEnv", kwargs={"task": "wheelchair"}
)
register("bdpi/FiveRooms-v0", "table_sim.five_rooms:FiveRooms")
