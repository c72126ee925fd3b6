"""Part-of-speech taggers: our own `fast`, and the thesis's `perceptronix` and `tnt`."""
