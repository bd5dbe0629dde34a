int64 id
float64 velocity
float64 distance
float64 rssi
float64 nsd
bool valid
