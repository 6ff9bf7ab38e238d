# shellcheck shell=bash disable=SC2034
# What the scripts share. They print their own progress on standard error, so that standard output stays the program's.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${VTB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vtb}

build_packages=(g++ cmake ninja-build pkgconf ccache libboost-dev libcli11-dev libeigen3-dev
    libfmt-dev libhdf5-dev libmujoco-dev libmuparser-dev libpugixml-dev libudunits2-dev libzip-dev nlohmann-json3-dev
    libsqlite3-dev libmongoc-dev libssl-dev cyclonedds-dev gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm)
test_packages=(git file dpkg-dev desktop-file-utils python3-pytest python3-wheel python3-venv mypy slurmctld slurmd
    slurm-client munge doctest-dev locales bsdutils can-utils chromium gdb-multiarch gtkwave python3-h5py tshark
    qemu-system-x86 busybox-static cpio iproute2 xvfb libgl1-mesa-dri fonts-dejavu-core libxtst-dev cyclonedds-tools nftables
    openssl openxr-layer-corevalidation)
bench_packages=(libboost-serialization-dev libsystemc-dev libns3-dev time)
test_tools=(fmilib omcompiler=1.26 fmpy-base pythonfmu wntr mongodb "python-can pyserial")
lint_packages=(clang-format-19 clang-tidy-19 shellcheck mypy)

# For the web page. Node from elsewhere brings its own npm, which Debian's would replace.
web_packages=()
command -v npm >/dev/null || web_packages=(npm)

# Too large for scripts/run, which leaves out what needs them, unless it is asked for the GUI or for VR.
gui_packages=(qt6-base-dev libqt6opengl6-dev qt6-svg-dev qt6-qpa-plugins libglm-dev libtinygltf-dev
    libopenxr-dev libcairo2-dev libgl-dev libglx-dev)
python_packages=(pybind11-dev python3-dev python3-numpy)
optional_packages=(libsundials-dev sumo "${gui_packages[@]}" "${python_packages[@]}" "${web_packages[@]}")

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so install the counterparts of these packages yourself: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
    [[ ! -e $root/build/CMakeCache.txt ]] || touch "$root/build/CMakeCache.txt"  # so that CMake looks for them
}

# Installs a conda-forge package, given as NAME or NAME=VERSION, and any further ones into $cache/tools/NAME. Fails
# without micromamba.
install_tool() {
    local folder=$cache/tools/${1%%=*}
    [[ ! -e $folder/.complete ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is not installed, so $1 from conda-forge is left out" >&2
        return 1
    fi
    echo "Installing $1 from conda-forge" >&2
    rm -rf "$folder"
    if ! micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" >&2; then
        echo "$1 could not be installed; 'micromamba create --name trial --channel conda-forge $1' says why" >&2
        return 1
    fi
    touch "$folder/.complete"
}

# Configures build/, unless it is configured already with these NAME=VALUE options.
configure() {
    local option current=true
    [[ -e $root/build/build.ninja ]] || current=false
    for option in "$@"; do
        grep -qsx "${option%%=*}:BOOL=${option#*=}" "$root/build/CMakeCache.txt" || current=false
    done
    $current || (cd "$root" && cmake --preset default --log-level=WARNING "${@/#/-D}" >&2)
}

# Builds the named targets, or everything. Says nothing if there is nothing to do.
build() {
    ninja -C "$root/build" "$@" |
        sed -u '/^ninja: \(Entering directory\|no work to do\)/d; /Re-checking globbed directories/d' >&2
}
