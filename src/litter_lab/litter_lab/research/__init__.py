"""What exists to reproduce published work. Nothing on the vehicle imports it."""
