#!/bin/bash
# install.sh [--remove] PREFIX: copies the built programs, their man pages and
# their shell completions into PREFIX, or removes them. `make install` runs this.
set -euo pipefail

prefix=${*: -1}
share=$prefix/share
completions() {
	printf '%s\n' "bash $share/bash-completion/completions/$1" "zsh $share/zsh/site-functions/_$1" \
		"fish $share/fish/vendor_completions.d/$1.fish"
}
# commands PROGRAM prints each command and what it does.
commands() { "./$1" --help | awk '/^[A-Z].*:$/ { listed = /Commands:/; next } listed && /^  / && $1 != "help" && $1 != "completion"'; }

# Every page has this title, by which --remove knows it.
title='rankfold, MapReduce for MPI clusters'

# manual PURPOSE PROGRAM [COMMAND] turns the help into a man page, so the two always agree.
manual() {
	local purpose=$1 name related
	shift
	name=$(IFS=- && echo "$*")
	related=$({ commands "$1" | awk -v program="$1" '{ print program "-" $1 }' && printf '%s\n' worker launcher; } | grep -vx -- "$name" | xargs)
	"./$1" "${@:2}" --help | sed 's/\\/\\e/g; s/-/\\-/g' | awk -v name="$name" -v purpose="$purpose" -v title="$title" \
		-v related="${related// /(1), }(1)" -v version="$(./launcher --version | cut -d, -f1)" '
		NR == 1 { printf ".TH %s 1 \"\" \"%s\" \"%s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH DESCRIPTION\n", toupper(name), version, title, name, purpose }
		/^[A-Z][A-Za-z ]*:$/ { sub(/:$/, ""); print ".fi\n.SH " toupper($0); section = tolower($0); next }
		/^Use "/ || /^$/ && section { next }
		/^$/ { print ".PP"; next }
		section ~ /flags|commands|jobs/ && match($0, /[^ ]  +/) {
			term = substr($0, 1, RSTART); meaning = substr($0, RSTART + RLENGTH); sub(/^ +/, "", term)
			print ".TP\n.B " term "\n\\&" meaning; next
		}
		section ~ /usage|examples/ { sub(/^  /, ""); print ".nf" }
		!section && /^ / { print ".nf\n" $0 "\n.fi"; next }
		{ print "\\&" $0 }
		END { print ".fi\n.SH SEE ALSO\n" related }'
}

if [[ $1 == --remove ]]; then
	for program in worker launcher; do
		rm -f "$prefix/bin/$program" "$share/man/man1/$program.1"
		grep -ls "$title" "$share/man/man1/$program"-*.1 | while read -r page; do rm "$page"; done || true
		completions $program | while read -r _ file; do rm -f "$file"; done
	done
	rm -f "$prefix/bin/worker-cuda"
	exit
fi

umask 022
if ! mkdir -p "$prefix/bin" "$share/man/man1" 2>/dev/null || [[ ! -w $prefix/bin ]]; then
	echo "cannot write into $prefix; name a folder of your own, as in: make install PREFIX=~/.local" >&2
	exit 1
fi
install worker launcher "$prefix/bin"
if [[ -e worker-cuda ]]; then
	install worker-cuda "$prefix/bin"
fi
for program in worker launcher; do
	manual "$title" $program >"$share/man/man1/$program.1"
	commands $program | while read -r command purpose; do
		manual "$purpose" $program "$command" >"$share/man/man1/$program-$command.1"
	done
	completions $program | while read -r shell file; do
		mkdir -p "${file%/*}"
		./$program completion "$shell" >"$file"
	done
done
