"""What CoCoID and CDAC+ share: tuning an encoder's top layers cheaply, with checkpoints."""
