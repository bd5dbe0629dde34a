#!/usr/bin/env bash
set -e
# shellcheck source=/dev/null
source /opt/litter/install/setup.bash
exec "$@"
