"""The fast simulator for training: many robots at once, in generated rooms or a task's own."""
