"""The PyBullet world, the Gymnasium environments and the simulator node."""

from gymnasium import register

register("bdpi/Table-v0", "table_sim.envs.docking:KinematicEnv")
register("bdpi/TableBullet-v0", "table_sim.envs.physical:BulletEnv")
register(
    "bdpi/WheelchairBullet-v0", "table_sim.envs.physical:BulletEnv", kwargs={"task": "wheelchair"}
)
register("bdpi/FiveRooms-v0", "table_sim.envs.five_rooms:FiveRooms")
register("bdpi/Bedroom-v0", "table_sim.envs.room:RoomEnv", kwargs={"task": "bedroom"})
register("bdpi/Charger-v0", "table_sim.envs.room:RoomEnv", kwargs={"task": "charger"})
