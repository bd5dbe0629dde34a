"""What runs at a desk: recordings, data sets, training, evaluation and the simulator."""
