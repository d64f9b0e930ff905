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
commands() { "./$1" --help | awk '/^[A-Z].*:$/ { listed = /[Cc]ommands:|[Jj]obs:/; next } listed && /^  / && $1 != "help" && $1 != "completion" { print $1 }'; }

# manual PROGRAM [COMMAND] turns the help into a man page, so the two always agree.
manual() {
	local name
	name=$(IFS=- && echo "$*")
	"./$1" "${@:2}" --help | sed 's/\\/\\e/g; s/-/\\-/g' | awk -v name="$name" -v version="$(./launcher --version | cut -d, -f1)" '
		NR == 1 { printf ".TH %s 1 \"\" \"%s\"\n.SH NAME\n%s \\- rankfold, MapReduce for MPI clusters\n.SH DESCRIPTION\n", toupper(name), version, name }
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
		END { print ".fi\n.SH SEE ALSO\n.BR worker (1),\n.BR launcher (1)" }'
}

if [[ $1 == --remove ]]; then
	for program in worker launcher; do
		rm -f "$prefix/bin/$program" "$share/man/man1/$program.1"
		grep -ls 'rankfold, MapReduce' "$share/man/man1/$program"-*.1 | while read -r page; do rm "$page"; done || true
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
	manual $program >"$share/man/man1/$program.1"
	for command in $(commands $program); do
		manual $program "$command" >"$share/man/man1/$program-$command.1"
	done
	completions $program | while read -r shell file; do
		mkdir -p "${file%/*}"
		./$program completion "$shell" >"$file"
	done
done
