"""The ROS side of the body. Only this folder of `table_robot` imports rclpy."""
