# All instances of one camera frame or sonar ping. A frame with no litter has no instances.

std_msgs/Header header  # The input's stamp and frame.
uint32 width            # The input's size in pixels.
uint32 height
string[] classes        # Names by index. The first is always "background".
string[] not_litter     # Classes that are masked but are never debris, such as "wall".
bool carried            # No model looked at this frame, so a missing instance proves nothing.
bool blind              # The input showed nothing (dark, blown out, silt).
Instance[] instances
SonarView[<=1] sonar    # Empty for a camera, and for a sonar of unknown geometry.

# For each class, the most that a target of it may be: Target.COLLECT, HAZARD or INSPECT.
# Where this or an entry is empty, fusion goes by the class's name.
string[] handlings
