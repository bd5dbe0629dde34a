# Whether a sensor contributes to the targets. Only an OK sensor's misses make a target fade.

string OK="ok"
# Its messages arrive but show nothing, or cannot be placed.
string BLIND="blind"
string SILENT="silent"
# Its topic is `none`.
string OFF="off"

string state
# Why it is not OK.
string reason
# The stamp of its newest keyframe or ping that the list includes; zero if there is none.
builtin_interfaces/Time last_look
# The share of its view that exclusion boxes hide.
float32 blocked_share
