#!/bin/sh
# Usage: desktop.sh FOLDER TEMPLATE [ENTER...]
#
# Keeps a private X server and, given a TEMPLATE folder, a Wine prefix in FOLDER. ENTER runs a command where Wine is.
# It prints the display once all is ready. It ends everything and removes FOLDER when its input closes, and the kernel
# closes that however flipcheck ends.
set -eu
folder=$1
template=$2
shift 2
exec 3>&1 1>&2
xvfb=''

trap '' PIPE
trap exit HUP INT TERM
trap 'set +e
[ -z "$template" ] || { "$@" wineserver -k; "$@" wineserver -w; }
[ -z "$xvfb" ] || kill "$xvfb"
wait
rm -rf "$folder"' EXIT

export XAUTHORITY="$folder/Xauthority"
: >"$XAUTHORITY"
cookie=$(mcookie)
xauth add :0 . "$cookie"
mkfifo "$folder/display"
Xvfb -displayfd 4 -auth "$XAUTHORITY" -screen 0 1920x1080x24 -nolisten tcp -noreset -nocursor 3>&- 4>"$folder/display" &
xvfb=$!
read -r number <"$folder/display"
export DISPLAY=":$number"
xauth add "$DISPLAY" . "$cookie"

# A prefix is over a gigabyte, so one is made for each Wine. Every desktop links to its files and copies its registry.
make_template() (
    set -- "$@" env WINEPREFIX="$template"
    flock 9
    [ ! -e "$template/ready" ] || exit 0
    rm -rf "$template"
    mkdir "$template"
    "$@" wineboot --init
    # Only in a virtual desktop can a program change the display mode.
    "$@" wine reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d Default /f
    "$@" wine reg add 'HKCU\Software\Wine\Explorer\Desktops' /v Default /d 1920x1080 /f
    "$@" wineserver -w
    : >"$template/ready"
) 9>"$template.lock"

if [ -n "$template" ]; then
    make_template "$@" 3>&- </dev/null
    mkdir -p "$WINEPREFIX/dosdevices"
    cp "$template"/*.reg "$WINEPREFIX"
    echo disable >"$WINEPREFIX/.update-timestamp"
    cp -Rs "$template/drive_c" "$WINEPREFIX"
    ln -s ../drive_c "$WINEPREFIX/dosdevices/c:"
    ln -s / "$WINEPREFIX/dosdevices/z:"
    "$@" wineserver -p 3>&- </dev/null
    # Wine's own services start here, or they would inherit the first program's pipes and hold them open.
    "$@" wine cmd /c exit 3>&- </dev/null
fi

echo "$DISPLAY" >&3
read -r _ || true
