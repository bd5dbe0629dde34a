string OK="ok"
string BLIND="blind"
string SILENT="silent"
string state
string reason
builtin_interfaces/Time last_look
