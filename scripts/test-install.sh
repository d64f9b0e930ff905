#!/bin/bash
# test-install.sh dist/rankfold-VERSION: installs in every documented way as the
# user nobody, outside the checkout, and counts with each result. Needs root.
# With OTHER_MPICC=PATH it also builds against that MPI. USER_GOCACHE
# names a build cache of that user's, to save time. `make test-install` runs this.
set -euo pipefail

dist=$(realpath -m "$1")
commit=$(git rev-parse --short=7 HEAD)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
git clone --quiet --bare . "$home/repository.git"
tar -xzf "$dist-source.tar.gz" -C "$home"
tar -xzf "$dist-$(go env GOOS)-$(go env GOARCH).tar.gz" -C "$home"
source=$home/${dist##*/}
echo 'To be, or not to be' >"$home/text.txt"
chown -R nobody "$home"
cd "$home"

# With -trimpath the builds share their compiled packages.
as_user() {
	setpriv --reuid=nobody --regid=nogroup --clear-groups \
		env -u GOPATH -u GOMODCACHE -u XDG_CACHE_HOME HOME="$home" GOFLAGS=-trimpath GOCACHE="${USER_GOCACHE:-$home/cache}" "$@"
}

# check BIN RANKS MPI: the programs in BIN count, and name this commit and MPI.
check() {
	local version
	version=$(as_user "$1/worker" --version)
	echo "$1: $version"
	[[ $version == *"$commit"*"$3"* && $(as_user "$1/launcher" --version) == *"$commit"*"$3"* ]]
	as_user timeout 60 "$1/launcher" run -n "$2" -- count text.txt | cmp - <(printf 'be\t2\nnot\t1\nor\t1\nto\t2\n')
}

echo "== the binary tarball"
check "$source-$(go env GOOS)-$(go env GOARCH)/bin" 2 "Open MPI"
as_user "$source"-*/bin/worker-nompi count text.txt --top 1 | grep -x $'be\t2'
{ as_user "$source"-*/bin/worker-nompi count text.txt --language zh 2>&1 || true; } | grep 'without cgo.*install'

echo "== the source tarball, with no network"
for mpicc in mpicc mpicc.mpich ${OTHER_MPICC:-}; do
	prefix=$home/with-${mpicc//\//-}
	as_user GOPROXY=off make --silent -C "$source" install PREFIX="$prefix" MPICC="$mpicc"
	check "$prefix/bin" 2 "$([[ $mpicc == *mpich* ]] && echo MPICH || echo "Open MPI")"
	as_user make --silent -C "$source" uninstall PREFIX="$prefix"
	[[ -z $(find "$prefix" -type f) ]]
done

echo "== go install from a git URL"
module=github.com/rankfold/rankfold
as_user git config --global "url.file://$home/repository.git.insteadOf" "https://$module"
for cgo in 1 0; do
	as_user GOPRIVATE=$module CGO_ENABLED=$cgo GOBIN="$home/cgo$cgo" go install "$module/cmd/...@$commit"
done
check "$home/cgo1" 2 "Open MPI"
check "$home/cgo0" 1 "no MPI"

echo "== other platforms"
for platform in linux/arm64 darwin/arm64; do
	as_user CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go -C "$source" build ./cmd/...
done
echo "Every way to install works."
