# Lints the GitHub workflows.

[[ -x "$CACHE/actionlint/bin/actionlint" ]] || micromamba create --quiet --yes -p "$CACHE/actionlint" -c conda-forge actionlint
"$CACHE/actionlint/bin/actionlint" .github/workflows/*.yml
