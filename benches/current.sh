#!/usr/bin/env bash
# The memory and time of `pubmed --current` on 5 million small made-up articles. It needs `pubmed` on the PATH, and GNU time.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

made_up() { # FILE FIRST COUNT STEP
  awk -v first="$2" -v count="$3" -v step="$4" 'BEGIN {
    print "<PubmedArticleSet>"
    for (i = 0; i < count; i++)
      print "<PubmedArticle><MedlineCitation Status=\"MEDLINE\"><PMID Version=\"1\">" first + i * step "</PMID>" \
        "<Article PubModel=\"Print\"><Journal><JournalIssue CitedMedium=\"Print\"><PubDate/></JournalIssue></Journal>" \
        "<ArticleTitle>T</ArticleTitle><Language>eng</Language><PublicationTypeList><PublicationType UI=\"X\"/>" \
        "</PublicationTypeList></Article><MedlineJournalInfo><MedlineTA>J</MedlineTA></MedlineJournalInfo>" \
        "</MedlineCitation></PubmedArticle>"
    print "</PubmedArticleSet>" }' | gzip -1 > "mirror/pubmed30n$(printf %04d "$1").xml.gz"
}
mkdir mirror
for n in $(seq 1 160); do made_up $n $((n * 30000)) 30000 1; done
for n in $(seq 161 180); do made_up $n $((n * 100)) 10000 487; done
run() { /usr/bin/time -f '%M KiB, %U + %S s' pubmed -i mirror -o out --verify off "$@"; }
run
run --current
made_up 181 4000000 10000 3
run --current
run --current
