# One object in a camera frame or sonar ping.

uint32 id                       # The same from frame to frame of a video; 0 if not followed.
uint8 class_index               # Into Segmentation.classes.
float64 score                   # From 0 to 1.
float32[] class_scores          # A probability for each of Segmentation.classes.
builtin_interfaces/Time looked  # The stamp of the frame in which a model last looked at it.
bool carried                    # The mask was only moved here from that frame.

# The box around the mask, in the input's pixels. (x, y) is its top left pixel.
uint32 x
uint32 y
uint32 width
uint32 height

# The box's pixels, row by row, as lengths of runs that are outside, inside, outside, ...
# the object. The first may be 0, and all sum to width * height.
uint32[] mask_runs

string kind       # What item it is, such as "bottle", beside its class; empty if not known.
bool pointed_out  # A pilot pointed at it.
