#!/bin/sh
# Starts the window. Its libraries were built to look for their data in another place.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
export FONTCONFIG_FILE="${FONTCONFIG_FILE:-$root/share/parfocal/fonts.conf}"
export XKB_CONFIG_ROOT="${XKB_CONFIG_ROOT:-/usr/share/X11/xkb}"
export XLOCALEDIR="${XLOCALEDIR:-/usr/share/X11/locale}"
export XCURSOR_PATH="${XCURSOR_PATH:-~/.local/share/icons:~/.icons:/usr/share/icons:/usr/share/pixmaps}"
# Another Qt's plugins would not load.
unset QT_PLUGIN_PATH QT_QPA_PLATFORM_PLUGIN_PATH
exec "$root/libexec/parfocal-gui" "$@"
