# shellcheck shell=bash
# Shared by the scripts. Everything here writes to standard error, leaving standard output to results.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# usage STATUS prints the comment at the head of the script, and exits.
usage() {
  sed -n '2,/^# shellcheck/{/^# shellcheck/!s/^# //p}' "$0"
  exit "$1"
}

# install_packages GROUP... installs what is missing from those groups of packages.txt.
install_packages() {
  # Other systems bring their own libraries, and CMake names any that are missing.
  command -v dpkg-query >/dev/null || return 0
  local group packages package installed missing=()
  installed=$(dpkg-query --show --showformat=' ${Package}=${db:Status-Status} ')
  while read -r group packages; do
    [[ " $* " == *" $group "* ]] || continue
    for package in $packages; do
      [[ $installed == *" $package=installed "* ]] || missing+=("$package")
    done
  done <"$root/scripts/lib/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  local as_root=()
  if ((EUID != 0)); then
    as_root=(sudo)
    # Without root, the libraries may still be somewhere else, and some are optional.
    if ! { sudo --non-interactive true || sudo --prompt "Password, to install ${missing[*]}: " true; } 2>/dev/null; then
      echo "Going on without these packages, which need root: ${missing[*]}" >&2
      return 0
    fi
  fi
  echo "Installing ${missing[*]}" >&2
  {
    # One unreachable source fails the update, though the others may hold all that is needed.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes \
      --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
  } >&2 </dev/null
}

# configure FOLDER [CMAKE_OPTION...] prepares a build folder, unless it already has those options.
configure() {
  local folder=$1 generator=() log
  shift
  if [[ -f $folder/options.txt && $(<"$folder/options.txt") == "$root $*" ]]; then return 0; fi
  # CMake refuses the cache of a checkout that has been moved or copied.
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
    rm -f "$folder/CMakeCache.txt"
    if command -v ninja >/dev/null; then generator=(-G Ninja); fi
  fi
  log=$(cmake -S "$root" -B "$folder" "${generator[@]}" "$@" 2>&1) || die "CMake failed:"$'\n'"$log"
  echo "$root $*" >"$folder/options.txt"
}

# build FOLDER [CMAKE_OPTION...] brings a build folder up to date, silently if it already is.
build() {
  mkdir -p "$1"
  (
    # Scripts started together take turns.
    flock 9
    configure "$@"
    cmake --build "$1" --parallel "$(nproc)" 2>&1 |
      sed --unbuffered -E '/no work to do|Re-checking globbed|GLOB mismatch|Built target/d' >&2
  ) 9>"$1/lock" </dev/null
}

build_release() {
  build "$root/build" -DCMAKE_BUILD_TYPE=Release -DNEARFIELD_WERROR="${NEARFIELD_WERROR:-OFF}"
}

conda_client() {
  command -v micromamba || command -v mamba || command -v conda
}

# conda_environment FOLDER PACKAGE... installs packages that Debian lacks from conda-forge, once.
conda_environment() {
  local folder=$1 client
  shift
  if [[ -f $folder/packages.txt && $(<"$folder/packages.txt") == "$*" ]]; then return 0; fi
  client=$(conda_client) ||
    die "this needs $* from conda-forge; put micromamba, mamba or conda on the PATH and run it again"
  echo "Installing $* into $folder" >&2
  rm -rf "$folder"
  "$client" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 </dev/null ||
    die "$(basename "$client") could not install $*"
  echo "$*" >"$folder/packages.txt"
}
