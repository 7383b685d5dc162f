# Follows the manual's links, and runs those of its commands that work on our own model. Other steps run the rest.

use_vatforge
for page in README.md docs/*.md; do
  for link in $(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" || true); do
    [[ -e "$(dirname "$page")/$link" ]] || { echo "$page links to $link, which is not there"; exit 1; }
  done
  [[ $page == README.md ]] || grep -q "($page)" README.md || { echo "The README does not list $page"; exit 1; }

  # The web step runs the whole tutorial.
  [[ $page != docs/tutorial.md ]] || continue
  folder="$(mktemp -d -p "$SCRATCH")"
  cp -r testdata "$folder"
  ln -s "$VATFORGE" "$folder/vatforge"
  commands="$(grep -P '^vatforge [a-z]+ (testdata|out\b(?!/hero))' "$page" || true)"
  (cd "$folder" && PATH="$folder:$PATH" bash -exc "vatforge bake testdata/scout.glb -o out; $commands" >/dev/null)
done
