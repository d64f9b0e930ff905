#!/bin/bash
# Checks for Go and MPI. As root, installs Open MPI from the system's packages
# if there is no MPI. With --advise, installs nothing and says what is missing.
# With --tests, also installs Python, which the reference answers need, and ICU.
set -euo pipefail

has() { command -v "$1" >/dev/null; }

install_open_mpi() {
	if has apt-get; then
		apt-get update -qq &&
			DEBIAN_FRONTEND=noninteractive apt-get install -y -qq gcc libc6-dev openmpi-bin libopenmpi-dev
	elif has dnf; then
		dnf install -y gcc openmpi-devel
	elif has zypper; then
		zypper --non-interactive install gcc openmpi4-devel
	fi
}

# install_package NAME_IN_APT NAME_IN_DNF NAME_IN_ZYPPER
install_package() {
	if has apt-get; then
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1"
	elif has dnf; then
		dnf install -y "$2"
	elif has zypper; then
		zypper --non-interactive install "$3"
	fi
}

if ! has go; then
	echo "rankfold is built with Go, which is not on the path: try 'module load go', or see https://go.dev/dl/" >&2
	exit 1
fi
if [[ ${1:-} == --tests ]] && ((EUID == 0)); then
	has python3 || install_package python3 python3 python3 ||
		echo "Python could not be installed; the tests that need it will skip." >&2
	[[ $(ldconfig -p) == *libicuuc.so* ]] || install_package libicu-dev libicu libicu-devel ||
		echo "ICU could not be installed; the tests that need it will skip." >&2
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
	install_open_mpi || echo "Open MPI could not be installed; going on without it." >&2
fi
