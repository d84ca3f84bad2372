#!/bin/sh
# A Stan program, built by stannic {version}. The rest of this file is not text.
cache="${{XDG_CACHE_HOME:-$HOME/Library/Caches}}/stannic"
runtime="$cache/stannic-{version}-{hash:016x}"
if [ ! -x "$runtime" ]; then
  partial="$runtime.$$"
  mkdir -p "$cache" &&
    tail -c +{start} < "$0" 2> /dev/null | head -c {size} > "$partial" &&
    [ $(($(wc -c < "$partial"))) -eq {size} ] &&
    chmod +x "$partial" &&
    mv -f "$partial" "$runtime" || {{
    rm -f "$partial"
    echo "Error: cannot unpack stannic into $cache; XDG_CACHE_HOME names another place" >&2
    exit 1
  }}
fi
exec "$runtime" run-built -- "$0" "$@"
