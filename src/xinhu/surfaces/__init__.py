"""The ways in. Each is generated from `operations` and holds no logic."""
