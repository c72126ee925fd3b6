"""The small network at work: no torch. `adapt.models.neural.student` defines and trains it."""
