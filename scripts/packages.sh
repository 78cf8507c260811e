# Sourced by the scripts that need Debian packages.

# install_packages installs those of its arguments that are missing, with sudo where needed.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get; install its equivalents of: $*" >&2
        return 0
    fi
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    echo "Installing${sudo:+ with sudo}:$missing" >&2
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
}

# install_services is install_packages for packages that each start a service of their name.
# Those that it installs are stopped and kept from starting at boot; others are left as they are.
install_services() {
    install_packages "$@"
    for service in ${missing:-}; do
        $sudo service "$service" stop >/dev/null 2>&1 || true # it may never have started
        $sudo update-rc.d "$service" disable >/dev/null
    done
}
