#!/bin/bash
# Checks for Go and MPI. As root, installs Open MPI from the system's packages
# if there is no MPI. With --advise, installs nothing and says what is missing.
# With --tests, also installs ICU, Python for the reference answers, and compressors.
set -euo pipefail

has() { command -v "$1" >/dev/null; }

# install_packages NAMES_IN_APT NAMES_IN_DNF NAMES_IN_ZYPPER
# shellcheck disable=SC2086 # each holds several names
install_packages() {
	if has apt-get; then
		[[ -n ${has_lists:-} ]] || apt-get update -qq || return
		has_lists=yes
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >/dev/null
	elif has dnf; then
		dnf install -y $2
	elif has zypper; then
		zypper --non-interactive install $3
	fi
}

# install_for_tests WHAT NAMES…
install_for_tests() {
	echo "Installing $1 from the system's packages." >&2
	install_packages "${@:2}" || echo "$1 could not be installed; the tests that need it will skip." >&2
}

if ! has go; then
	echo "rankfold is built with Go, which is not on the path: try 'module load go', or see https://go.dev/dl/" >&2
	exit 1
fi
if [[ ${1:-} == --tests ]] && ((EUID == 0)); then
	has python3 || install_for_tests Python python3 python3 python3
	[[ $(ldconfig -p) == *libicuuc.so* ]] || install_for_tests ICU libicu-dev libicu libicu-devel
	has bzip2 || install_for_tests bzip2 bzip2 bzip2 bzip2
	has xz || install_for_tests xz xz-utils xz xz
	has zstd || install_for_tests zstd zstd zstd zstd
fi
if [[ -n ${MPICC:-} || ${CGO_ENABLED:-} == 0 || $(scripts/with-mpi.sh printenv CGO_ENABLED) == 1 ]]; then
	exit 0
fi
if [[ ${1:-} == --advise ]]; then
	cat >&2 <<-'END'
		There is no working mpicc on the path, so this worker is for one machine, where it uses every core.
		To run on several machines, get MPI and run make again:
		  on a cluster     module load openmpi   (module avail shows the name)
		  Debian, Ubuntu   sudo apt-get install gcc openmpi-bin libopenmpi-dev
		  Fedora, Rocky    sudo dnf install openmpi-devel && module load mpi
		  without root     conda install -c conda-forge openmpi
	END
elif ((EUID == 0)); then
	echo "Installing Open MPI from the system's packages." >&2
	install_packages 'gcc libc6-dev openmpi-bin libopenmpi-dev' 'gcc openmpi-devel' 'gcc openmpi4-devel' ||
		echo "Open MPI could not be installed; going on without it." >&2
fi
