#!/bin/bash
# dist.sh VERSION: packs a binary and a source tarball into dist/. `make dist` runs this.
set -euo pipefail

name=rankfold-$1
binary=$name-$(go env GOOS)-$(go env GOARCH)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
if ! git rev-parse --verify --quiet HEAD >/dev/null 2>&1; then
	echo "make dist packs a git commit; run it in a clone" >&2
	exit 1
fi
pack() { tar --create --gzip --owner=0 --group=0 --numeric-owner --file "dist/$2.tar.gz" --directory "$stage" "$1"; }
mkdir -p dist

scripts/install.sh "$stage/$binary"
CGO_ENABLED=0 go build -ldflags "$GO_LDFLAGS" -o "$stage/$binary/bin/worker-nompi" ./cmd/worker
documents=$stage/$binary/share/doc/rankfold
mkdir -p "$documents/licenses/go" "$documents/scripts"
cp -R LICENSE ./*.md docs hostfile.example "$documents"
cp scripts/job.* "$documents/scripts"
cp "$(go env GOROOT)/LICENSE" "$documents/licenses/go"
tags=$([[ ! -e worker-cuda ]] || echo cuda)
go list -deps -tags "$tags" -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
	while read -r module folder; do
		# A module may hold parts under other licences in its subfolders.
		licences=$(cd "$folder" && find . -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -name PATENTS \) ! -name '*.go')
		if [[ -z $licences ]]; then
			echo "$module has no licence file" >&2
			exit 1
		fi
		while read -r file; do
			mkdir -p "$documents/licenses/$module/${file%/*}"
			install -m 644 "$folder/$file" "$documents/licenses/$module/$file"
		done <<<"$licences"
	done
pack "$binary" "$binary"

git archive --prefix="$name/" HEAD | tar --extract --directory "$stage"
git rev-parse --short=7 HEAD >"$stage/$name/COMMIT"
go -C "$stage/$name" mod vendor
pack "$name" "$name-source"
ls -l dist
