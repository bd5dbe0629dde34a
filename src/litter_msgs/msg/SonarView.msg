# Where the pixels of a ping lie. Bearing is zero straight ahead and positive to port.

string axes           # "x_forward", "z_forward", "optical" or "x_forward_z_down".
float64 aperture_rad  # The full vertical opening, within which elevation is unknown.

# A polar image: the range of each row and the bearing of each column. Empty for a fan image.
float64[] ranges_m
float64[] bearings_rad
bool beam_major       # Rows are bearings and columns are ranges instead.

# A fan image: a top view, with the sonar at the apex looking up the picture.
float64 apex_x_px
float64 apex_y_px
float64 metres_per_px

# A coarse copy of the ping, [range][bearing], on even and ascending axes.
uint8[] echoes
uint32 echo_columns
float64[2] range_limits_m      # Of the first and last row.
float64[2] bearing_limits_rad  # Of the first and last column.

# For a fan image.
bool apex_at_top  # The sonar looks down the picture instead.
bool mirrored     # Port is on the picture's right.
