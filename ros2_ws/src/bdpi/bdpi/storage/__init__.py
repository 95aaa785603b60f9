"""Models and checkpoints on the disk, and their export to ONNX."""
