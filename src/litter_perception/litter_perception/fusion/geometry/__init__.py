"""Where the vehicle, its sensors and the seabed are. `world` is always `target_frame`."""
