# One piece of litter. Points and vectors are in the frame of the TargetArray, in metres.

string COLLECT="collect"
# It entangles, or belongs to something.
string HAZARD="hazard"
# Nothing vouches for grasping it yet; `reason` says why.
string INSPECT="inspect"

# Kept when the target leaves view and returns, and never reused.
uint32 id
string handling
string label
# Confidence, from 0 to 1, that the target is there.
float32 score
# The likeliest labels, best first, and the share of the evidence that each has.
string[] labels
float32[] label_scores

# If false, only the bearing is known, and position, covariance and extent are NaN.
bool range_known
# The centre of the object's box.
geometry_msgs/Point position
# Row-major. It grows while the target is unseen.
float64[9] covariance
# Length along axis, width across it, and height.
geometry_msgs/Vector3 extent
# The main axis, of unit length.
geometry_msgs/Vector3 axis

# The line of sight of the last sighting: where the sensor was, and a unit direction.
geometry_msgs/Point bearing_origin
geometry_msgs/Vector3 bearing
# Where it was at last_seen, in the vehicle's frame. Odometry drift does not reach this.
geometry_msgs/Point position_in_vehicle

bool seen_by_camera
bool seen_by_sonar
builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen

# A point on the material. Z is the approach, X runs along the material, the jaws close along Y.
geometry_msgs/Pose grasp
# The material's width between the jaws.
float32 grasp_width
bool grasp_valid
# How far to advance along the grasp's Z, so that the jaws hold the material and clear the seabed.
float32 grasp_depth

# Why it is not `collect` with a valid grasp; empty if it is.
string reason
# What item it is, such as "bottle"; empty if not known.
string kind
# If false, extent.z is a guess.
bool height_known

# A pilot has confirmed it.
bool approved
# The models' own best label, which differs from `label` once a pilot has changed that.
string model_label

# Its last sighting by the camera: the frame's stamp (zero if none), Instance.id, and the box
# (x, y, width, height) in that frame's pixels.
builtin_interfaces/Time camera_stamp
uint32 camera_instance
uint32[4] camera_box
# The same for the sonar.
builtin_interfaces/Time sonar_stamp
uint32[4] sonar_box
