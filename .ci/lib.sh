# shellcheck shell=bash
# What the set-up scripts share.

# Downloads live outside the checkout, so that every clone shares them. `flipcheck` looks in the same place.
cache=${FLIPCHECK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/flipcheck}
mkdir -p "$cache"

say() { echo "flipcheck: $*" >&2; }

die() {
    say "$@"
    exit 1
}

# Waits until no other script works on the named thing, and keeps them out until this shell ends.
lock() {
    exec 9>"$cache/$1.lock"
    flock 9
}

# Installs those of the named Debian packages that are missing.
need() (
    missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || exit 0
    command -v apt-get >/dev/null || die "install what your system calls ${missing[*]}; only apt is driven from here"
    say "installing ${missing[*]}"
    lock apt
    apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update || say "some package lists could not be updated"
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
)
