#!/bin/sh
# Usage: changelog.sh VERSION MAINTAINER <docs/changelog.md
# Prints the newest release's section as a Debian changelog.
set -eu

printf 'headcount (%s) stable; urgency=medium\n\n' "$1"
# Keeps the section, and drops its code fences and the targets of its links.
awk '/^## / { releases++; next } releases == 1 && !/^ *```/' |
    sed -E 's/\]\([^)]*\)/]/g; s/\[([^]]*)\]/\1/g; s/^### (.*)/[ \1 ]/; s/^- /* /' |
    # Joins each item's lines, so that they can be broken anew within Debian's 80 columns.
    sed -z 's/^\n*//; s/\n  \+/ /g' | fold --spaces --width=76 |
    sed -E 's/ +$//; s/^[^*[]/  &/; s/^./  &/'
printf '  * Earlier releases are in /usr/share/doc/headcount/docs/changelog.md.\n\n'
printf ' -- %s  %s\n' "$2" "$(date --utc --rfc-email --date="@${SOURCE_DATE_EPOCH:-$(date +%s)}")"
